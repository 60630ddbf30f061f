"""What both programs make of a typed size."""

KIB, MIB, GIB = 2**10, 2**20, 2**30


def doubling(first, count):
    return [first << n for n in range(count)]


# The text, its sizes, and part of what is said about it; None if nothing is.
ACCEPTED = [
    *[(text, [4096], None) for text in ["4096", "4096B", "4k", " 4 KiB\n", "4Ki", "+4.k", "2^12"]],
    ("1028 bytes", [1028], None),
    ("0.5Ti", [512 * GIB], None),
    ("1.5GiB", [1536 * MIB], None),
    ("1G,4k, 4096", [4 * KIB, GIB], None),
    # From a file listing.
    ("13G", [13 * GIB], None),
    ("13.48GB", [14_474_039_788], "took '13.48GB' as 14474039788B, the nearest multiple of 4B"),
    ("13.48\N{NO-BREAK SPACE}GB", [14_474_039_788], "units are binary"),
    ("4.7M", [4_928_308], "as 4928308B"),
    ("13476839425", [13_476_839_424], "the nearest multiple of 4B"),
    ("13,476,839,424 bytes", [13_476_839_424], "took '13,476,839,424 bytes' as"),
    ("1,048,576", [MIB], "as 1MiB"),
    ("4,096", [4096], "as 4KiB"),
    ("1,500 MB", [1500 * MIB], "as 1500MiB"),
    ("1,024.5 KiB", [1_049_088], "as 1049088B"),
    *[(f"1{mark}048{mark}576", [MIB], "as 1MiB") for mark in "_' \N{NARROW NO-BREAK SPACE}"],
    ("1", [4], "as 4B"),
    ("6", [8], "as 8B"),
    ("0.1k", [104], "as 104B"),
    # From a paper.
    ("1gb", [GIB], "took '1gb' as 1GiB; units are binary"),
    ("64 MBytes", [64 * MIB], "units are binary"),
    ("2 gigabytes", [2 * GIB], "units are binary"),
    ("2 mebibytes", [2 * MIB], None),
    ("1e9", [10**9], None),
    ("1.5E+3k", [1500 * KIB], None),
    ("10^6 B", [10**6], None),
    ("2**30", [GIB], None),
    # Commas that can separate sizes do.
    ("128,256,512", [128, 256, 512], "took '128' as 128B"),
    ("256,513k", [256, 513 * KIB], "took '256' as 256B"),
    ("4,5G", [4, 5 * GIB], "each needs its own unit"),
    # Ranges.
    *[
        (f"1M{mark}1G", doubling(MIB, 11), "1MiB to 1GiB, doubling")
        for mark in ["..", "...", " .. ", "-", "\N{EN DASH}", "\N{HORIZONTAL ELLIPSIS}", " to "]
    ],
    ("1\N{EN DASH}64 MiB", doubling(MIB, 7), "1MiB to 64MiB"),
    ("64..1M", doubling(64, 15), "64B to 1MiB"),
    ("4096..16384", doubling(4096, 3), "4KiB to 16KiB"),
    ("3M..20M", [*doubling(3 * MIB, 3), 20 * MIB], "3MiB to 20MiB"),
    ("1M..1M", [MIB], "1MiB to 1MiB"),
    ("4k,1M..4M,2M", [4 * KIB, *doubling(MIB, 3)], "1MiB to 4MiB"),
    ("2^20..2^22", doubling(MIB, 3), "1MiB to 4MiB"),
    ("4194304T..8388607T", [2**62, 2**63 - 2**40], "doubling"),
]

# The text, and an expression for the cause.
REFUSED = [
    *[(text, "zero|positive") for text in ["0", "0.0k", "0..4k"]],
    *[(text, "negative|positive") for text in ["-4k", "4k, -1"]],
    *[
        (text, "not a (size|number)|unknown unit")
        for text in ["k", ".", "4x", "4iB", "nan", "1.2.3", "4k,,8k", "1M 2M", "1M..", "1e-3", "e3"]
    ],
    ("4\N{KELVIN SIGN}", "not a (size|number)"),
    ("9" * 5000, "not a (size|number)"),
    ("1.5", "not a whole number of bytes"),
    *[(text, "too large") for text in ["8388608T", "2^63", "1e99T", "9" * 30, f"{2**63 - 1}"]],
    *[(text, "is no size by itself") for text in ["13,48G", "1,2,4M", "4,096, 8,192"]],
    ("1G..1M", "runs backwards"),
    (",".join(f"{n}k" for n in range(1, 10_001)), "the limit is 1000$"),
    (",".join(["4..1T"] * 100), "the limit is 1000$"),
]
