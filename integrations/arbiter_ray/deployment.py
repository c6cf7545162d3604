"""The gateway as Ray Serve replicas that share one PostgreSQL log."""

import os
from dataclasses import replace
from typing import Any

from ray import serve

from arbiter import AuditLog, InputError, ServerSettings, Witness, create_app


def gateway(
    settings: ServerSettings,
    *,
    replicas: int = 2,
    cpus: float = 2,
    gpus: float = 0,
    witness: Witness | None = None,
) -> serve.Application:
    """Return an application for `serve.run`.

    Every node needs the policy and access files at the same paths. The `ARBITER_` variables of
    this process are passed on.

    Example:
        serve.run(gateway(ServerSettings(audit="postgresql://db/arbiter"), replicas=8))

    Args:
        settings: What `arbiter serve` takes as options. The log must be PostgreSQL.
        replicas: How many copies to run. Each loads its own models.
        cpus: The cores of one replica.
        gpus: The GPUs of one replica.
        witness: Replaces the policies' local models.
    """
    location = settings.audit or os.environ.get("ARBITER_AUDIT", "")
    if not location.startswith("postgres"):
        raise InputError("Replicas need a postgresql:// log: a file would be lost with its node.")
    AuditLog(location).close()  # A wrong address fails here, and not in a loop of restarts.
    shared = replace(settings, audit=location)

    class Gateway:
        def __serve_build_asgi_app__(self) -> Any:
            return create_app(shared, witness=witness)

    variables = {name: value for name, value in os.environ.items() if name.startswith("ARBITER_")}
    deployment = serve.deployment(
        serve.ingress()(Gateway),
        num_replicas=replicas,
        # Above the gateway's own queue, so that an overload is a 429 and not a silent wait.
        max_ongoing_requests=4 * settings.queue,
        graceful_shutdown_timeout_s=settings.upstream_seconds,
        logging_config={"enable_access_log": False},
        ray_actor_options={
            "num_cpus": cpus,
            "num_gpus": gpus,
            "runtime_env": {"env_vars": variables},
        },
    )
    application: serve.Application = deployment.bind()
    return application
