"""Trains weald and scikit-learn on the handwritten digits that ship with scikit-learn."""

import time

from sklearn import ensemble
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

import weald

TREES = 500


def main() -> None:
    x, x_test, y, y_test = train_test_split(*load_digits(return_X_y=True), random_state=0)
    print(f"Handwritten digits: {len(x):,} rows x {x.shape[1]} columns, {TREES} trees")
    for name, library in (("weald", weald), ("scikit-learn", ensemble)):
        forest = library.RandomForestClassifier(TREES, n_jobs=-1, random_state=0)
        start = time.perf_counter()
        forest.fit(x, y)
        seconds = time.perf_counter() - start
        accuracy = forest.score(x_test, y_test)
        print(f"  {name:13} held-out accuracy {accuracy:.3f}, fit in {seconds:.3f} s")


if __name__ == "__main__":
    main()
