import sys

from bench_report.cli import main

if __name__ == "__main__":
    sys.exit(main())
