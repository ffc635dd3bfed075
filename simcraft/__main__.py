import sys

from simcraft.cli import main

sys.exit(main())
