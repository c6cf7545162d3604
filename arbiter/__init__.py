"""Arbiter: keeps a multimodal model from believing a note over what it sees and hears."""

import lazy_loader

# The names are listed in __init__.pyi and imported on first use, so `import arbiter` is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
