"""Prints how many times as fast as scikit-learn rkbs reads each svmlight file named."""

import subprocess
import sys
from functools import partial

from compare import TARGET
from runners import fastest
from sklearn.datasets import load_svmlight_file

if __name__ == "__main__":
    for path in sys.argv[1:]:
        ours = float(subprocess.check_output([TARGET / "release" / "timed_read", path]))
        theirs, _ = fastest(partial(load_svmlight_file, path), 0.5)
        print(f"{path}: {ours:.3f} s, {theirs / ours:.1f} times as fast")
