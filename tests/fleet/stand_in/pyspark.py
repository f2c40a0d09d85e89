"""As much of pyspark as perfsift-fleet uses, in one process, for tests/fleet/test_fleet.py.

It takes the liberties of a scheduler: tasks run last to first, and shuffled values arrive in that
order. A task that fails gets one more attempt.
"""
import traceback


def attempt(function, item):
    for _ in range(2):
        try:
            return function(item)
        except Exception:
            failure = traceback.format_exc()
    raise RuntimeError(f"Job aborted due to stage failure: {failure}")


class RDD(list):
    def map(self, function):
        return RDD(reversed([attempt(function, item) for item in reversed(self)]))

    def mapValues(self, function):
        return self.map(lambda item: (item[0], function(item[1])))

    def groupByKey(self, partitions, partition_of):
        groups = {}
        for key, value in reversed(self):
            assert 0 <= partition_of(key) < partitions
            groups.setdefault(key, []).append(value)
        return RDD(sorted(groups.items()))

    def values(self):
        return RDD(value for _, value in self)

    def collect(self):
        return list(self)


class SparkConf(dict):
    def setAll(self, pairs):
        return SparkConf(pairs)


class SparkContext:
    def __init__(self, conf):
        self.conf = conf

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def getConf(self):
        return self.conf

    def setJobDescription(self, text):
        pass

    def parallelize(self, items, partitions):
        assert partitions > 0
        return RDD(items)
