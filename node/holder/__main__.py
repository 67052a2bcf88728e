"""The holder's entry point: `python -I __main__.py [LIBRARY_FOLDER]`, with its order on stdin."""

import os
import site
import sys

if __name__ == "__main__":
    if os.fork():
        os._exit(0)

    # The wheel nests this package in a folder that is not on the default path.
    sys.path.insert(0, os.path.abspath(os.path.join(__file__, "..", "..", "..")))
    for folder in sys.argv[1:]:
        site.addsitedir(folder)

    from node.holder.process.startup import main

    os._exit(main())
