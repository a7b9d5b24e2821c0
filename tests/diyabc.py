"""Writes small files in DIYABC's formats."""

import numpy as np

HEADER = """microsatellites.mss
8 parameters and 3 summary statistics

2 scenarios: 4 5
scenario 1 [0.5] (3)
N1 N2
0 sample 1
0 sample 2
t2 merge 1 2
scenario 2 [0.5] (6)
N2 N1
0 sample 1
0 sample 2
t2-db VarNe 2 Nb
t2+t1 merge 1 2

historical parameters priors (6,1)
N1 N UN[100,200,0.0,0.0]
t1 T LU[300,400,0.0,0.0]
db T UN[5,5,0.0,0.0]
N2 N UN[500,600,0.0,0.0]
Nb N UN[700,800,0.0,0.0]
t2 T UN[900,1000,0.0,0.0]
t2>t1
DRAW UNTIL

loci description (1)
L1 <A> [M] G1 2 40

group priors (1)
group G1 [M]
MEANMU UN[1e-4,1e-3,0.0005,2]

scenario   N1   t1   N2   Nb   t2   µmic_1   pmic_1   NAL_1   HET_1   FST_1.2
"""
PARAMETERS = ["N1", "t1", "N2", "Nb", "t2", "µmic_1", "pmic_1"]
STATISTICS = ["NAL_1", "HET_1", "FST_1.2"]
STORED = {1: [0, 2, 4, 5, 6], 2: [2, 0, 4, 3, 1, 5, 6]}  # the columns in a record, by scenario
OBSERVED = "   NAL_1   HET_1   FST_1.2\n\n   0.25   2.5e-1   -0.5\n   0.75   1.0   2.0\n"


def simulate(rows=300):
    """Scenarios, parameters and statistics. No two parameters' ranges overlap."""
    random = np.random.default_rng(0)
    scenarios = random.integers(1, 3, rows)
    unit = random.random((rows, 7))
    parameters = unit * [100, 100, 100, 100, 100, 9e-4, 0.2] + [100, 300, 500, 700, 900, 1e-4, 0.1]
    parameters[np.ix_(scenarios == 1, [1, 3])] = np.nan
    signals = np.column_stack([unit[:, 0], unit[:, 1], 3 * scenarios - 4])
    stats = signals + random.normal(size=(rows, 3)) * [0.05, 0.05, 1]
    return scenarios, parameters.astype(np.float32), stats.astype(np.float32)


def table_bytes(scenarios, parameters, stats, stored=STORED):
    counts = [np.sum(scenarios == scenario) for scenario in stored]
    start = [len(scenarios), len(stored), *counts, *map(len, stored.values()), stats.shape[1]]
    parts = [np.array(start, "<i4")]
    for scenario, own, row in zip(scenarios, parameters, stats, strict=True):
        parts += [np.array(scenario, "<i4"), own[stored[scenario]], row]
    return b"".join(part.tobytes() for part in parts)


def write(folder):
    """Returns what the table holds."""
    simulations = simulate()
    (folder / "headerRF.txt").write_bytes(HEADER.encode())
    (folder / "reftableRF.bin").write_bytes(table_bytes(*simulations))
    (folder / "statobsRF.txt").write_bytes(OBSERVED.encode())
    return simulations
