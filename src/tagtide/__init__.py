"""Follow a topic on social media, know how much you missed, and read each day's events.

`__init__.pyi` lists the public names. Each is loaded when first used, so commands start at once.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
