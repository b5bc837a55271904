import sys

from sparkloom_editor.cli import main

sys.exit(main())
