"""Addressed randomness, on Python integers."""

from collections import Counter

GAMMA = 0x9E3779B97F4A7C15
BAG, ROOT, LEFT, RIGHT, FEATURE_ORDER = range(5)


def mix(x):
    x %= 2**64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31


def bits(key, counter):
    return mix(key + (counter + 1) * GAMMA)


def tree_key(seed, tree):
    return bits(mix(seed + GAMMA), tree)


def even_bag(key, rows):
    return Counter(bits(bits(key, BAG), 2 * draw) * rows >> 64 for draw in range(rows))


def feature_order(node_key, features):
    width = max(4, (features - 1).bit_length())
    order = list(range(2**width))
    for round_ in range(4):
        random = bits(bits(node_key, FEATURE_ORDER), round_)
        order = [(x * (random | 1) + (random >> 32)) % 2**width for x in order]
        order = [x ^ x >> (width + 1) // 2 for x in order]
    return [feature for feature in order if feature < features]
