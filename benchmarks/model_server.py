"""A real model behind `transformers serve`, on loopback."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import snapshot_download

from arbiter.witnesses.runtime import running
from tests.servers import free_port, is_listening, wait_until


@contextmanager
def model_server(name: str) -> Iterator[tuple[str, str]]:
    """Yield the base URL and the model's name there. It sees each photo as one tile."""
    source = Path(snapshot_download(name, allow_patterns=["*.json", "*.txt", "model.safetensors"]))
    with tempfile.TemporaryDirectory() as folder:
        for file in filter(Path.is_file, source.iterdir()):
            if file.name == "preprocessor_config.json":
                settings = json.loads(file.read_text()) | {"do_image_splitting": False}
                Path(folder, file.name).write_text(json.dumps(settings))
            else:
                Path(folder, file.name).symlink_to(file)
        port, program = str(free_port()), Path(sys.executable).with_name("transformers")
        command = [program, "serve", folder, "--host", "127.0.0.1", "--port", port]
        # Left to itself it takes the checkpoint's bfloat16, even on a CPU that must emulate it.
        command += ["--dtype", str(running.precision()).removeprefix("torch.")]
        with open(Path(folder, "server.log"), "w") as log:  # noqa: PTH123
            # It shares its cores with Arbiter's models, and two teams that spin starve each other.
            passive = os.environ | {"OMP_WAIT_POLICY": "PASSIVE"}
            server = subprocess.Popen(command, stdout=log, stderr=log, env=passive)
        try:
            wait_until(lambda: server.poll() is not None or is_listening(int(port)), 300)
            assert server.poll() is None, Path(folder, "server.log").read_text()
            yield f"http://127.0.0.1:{port}/v1", folder
        finally:
            server.kill()
            server.wait()
