"""DIYABC's files, and the weald-abc command."""

import re
from pathlib import Path

import numpy as np
import pytest

import diyabc
from weald import abc
from weald.abc._command import main

FILES = "headerRF.txt", "reftableRF.bin"
ESTIMATION = ["--chosenscen", "2", "--noob", "50", "--parameter"]
same = np.testing.assert_array_equal


@pytest.fixture(autouse=True)
def written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return diyabc.write(tmp_path)


def edit(name, change):
    Path(name).write_bytes(change(Path(name).read_bytes()))


def replace(old, new):
    return lambda text: text.replace(old, new)


def outputs(prefix):
    return {path.suffix[1:]: path.read_text("utf-8") for path in Path().glob(f"{prefix}.*")}


def test_each_scenarios_parameters_are_found_by_name(written):
    scenarios, parameters, stats = written
    table = abc.read_reference_table(*FILES)
    assert (table.parameters.names, table.stats.names) == (diyabc.PARAMETERS, diyabc.STATISTICS)
    same(table.scenarios, scenarios)
    same(table.parameters, parameters)
    same(table.stats.values, stats, strict=True)
    same(abc.read_reference_table(*FILES, limit=7).stats, stats[:7])
    first = abc.read_reference_table(*FILES, scenario=1, limit=20)
    assert first.parameters.names == ["N1", "N2", "t2", "µmic_1", "pmic_1"]
    same(first.parameters, parameters[scenarios == 1][:20, diyabc.STORED[1]])
    same(first.stats["HET_1"], table.stats[scenarios == 1][:20]["HET_1"])


def test_records_padded_to_one_length_are_read(written):
    padded = diyabc.STORED | {1: [0, 2, 4, 1, 1, 5, 6]}
    Path(FILES[1]).write_bytes(diyabc.table_bytes(*written, padded))
    same(abc.read_reference_table(*FILES).parameters, written[1])
    edit(FILES[0], replace(b"t2 merge", b"9 merge"))
    with pytest.raises(ValueError, match="disagrees with the header"):
        abc.read_reference_table(*FILES)


@pytest.mark.parametrize(
    "change",
    [
        replace(b"\n", b"\r\n"),
        replace(b"\n", b"\r"),
        replace(b"\n", b" \n\n\t\n"),
        replace(b" ", b"\t"),
        replace(b",", b", "),
        lambda text: re.sub(b" +", b" ", text).replace(b"\n\n", b"\n").strip(),
        lambda text: b"\xef\xbb\xbf" + text.lstrip(),
    ],
)
def test_white_space_and_a_byte_order_mark_change_nothing(change, written):
    edit(FILES[0], change)
    edit("statobsRF.txt", change)
    table, observed = abc.read_reference_table(*FILES), abc.read_observed("statobsRF.txt")
    same(table.parameters, written[1])
    assert table.stats.names == observed.names == diyabc.STATISTICS
    same(observed, [[0.25, 0.25, -0.5], [0.75, 1, 2]])


def test_names_that_are_not_utf_8_are_spelt_out():
    edit(FILES[0], replace("µ".encode(), b"\xb5"))
    assert abc.read_reference_table(*FILES).parameters.names[5] == r"\xb5mic_1"


def test_observations_match_by_name_or_else_by_position():
    main(["-t", "9", "-s", "1", "-o", "clean"])
    for text in (
        'extra FST_1.2 "NAL_1" HET_1\n9 -0.5 0.25 0.25\n9 2 0.75 1\n',
        '"0.25" 0.25 -0.5\n0.75 1 2',
    ):
        Path("statobsRF.txt").write_text(text)
        assert main(["-t", "9", "-s", "1", "-o", "other"]) == 0
        assert outputs("other") == outputs("clean")


def word(position, number):
    return lambda data: data[: 4 * position] + np.int32(number).tobytes() + data[4 * position + 4 :]


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("reftableRF.bin", lambda data: data[:-5], "truncated: its 300 records take"),
        ("reftableRF.bin", lambda data: data[:10], "truncated"),
        ("reftableRF.bin", lambda data: b"", "truncated"),
        ("reftableRF.bin", lambda data: data + b"1234", "longer than it says"),
        ("reftableRF.bin", word(0, 2**31 - 1), "add up to 300"),
        ("reftableRF.bin", word(1, 2**31 - 1), "2147483647 scenarios, and the header 2"),
        ("reftableRF.bin", word(6, -1), "negative"),
        ("reftableRF.bin", word(6, 2**31 - 1), "2147483647 statistics"),
        ("reftableRF.bin", word(7, 3), "record 1 is of scenario 3"),
        ("reftableRF.bin", lambda data: data[:-4] + b"\0\0\xc0\x7f", "missing value .* 'FST_1.2'"),
        ("headerRF.txt", replace(b"   HET_1", b""), "disagrees with the header"),
        ("headerRF.txt", replace(b"HET_1", b"HET_1 HET_2"), "disagrees with the header"),
        ("headerRF.txt", replace(b"HET_1", b"NAL_1"), "more than one column named 'NAL_1'"),
        ("headerRF.txt", replace(b"[700,800", b"[700,700"), "7 parameters .* in scenario 2"),
        ("headerRF.txt", replace(b"[700,800", b"[700,x"), "a prior .* in line 22"),
        ("headerRF.txt", replace(b"(6,1)", b"(99,1)"), "number of priors"),
        ("headerRF.txt", replace(b"   t1   N2", b" N2"), "prior for 't1'"),
        ("headerRF.txt", replace(b"scenario 2", b"scenario 3"), "line 10 with 'scenario 2'"),
        ("headerRF.txt", lambda text: text[:-90], "lacks its last line"),
        ("headerRF.txt", lambda text: b"", "no DIYABC header"),
        ("headerRF.txt", lambda text: text.decode().encode("utf-16"), "UTF-16"),
        ("statobsRF.txt", replace(b"0.75", b""), "2 numbers in line 4, but 3 names"),
        ("statobsRF.txt", replace(b"0.75", b"0,75"), "'0,75' in line 4"),
        ("statobsRF.txt", replace(b"0.75", b"nan"), "'nan' in line 4"),
        ("statobsRF.txt", replace(b"HET_1", b"HET_2"), "no statistic named 'HET_1'"),
        ("statobsRF.txt", lambda text: b"1 2", "2 statistics, but stats has 3"),
        ("statobsRF.txt", lambda text: b"\n\n", "no observations"),
    ],
)
def test_a_bad_file_is_named_with_the_cause_and_nothing_is_written(name, change, cause, capsys):
    edit(name, change)
    assert main(["-t", "2"]) == 1
    message = capsys.readouterr().err
    assert f"'{name}'" in message
    assert re.search(cause, message)
    assert len(list(Path().iterdir())) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([*ESTIMATION, "N1/Ne"], "no parameter named 'Ne'; give one of 'N1'.*headerRF.txt"),
        ([*ESTIMATION, "t1", "--chosenscen", "1"], "no parameter named 't1'.*scenario 1 of"),
        ([*ESTIMATION, "N1", "--chosenscen", "3"], "reftableRF.bin' has no scenario 3"),
        (["-g", "1;3"], "the model '3'"),
        (["-r", "absent.bin"], "No such file.*absent.bin"),
    ],
)
def test_an_unknown_parameter_or_scenario_is_named(arguments, cause, capsys):
    assert main(arguments) == 1
    assert re.search(cause, capsys.readouterr().err)
    assert len(list(Path().iterdir())) == 3


@pytest.mark.parametrize(
    "arguments", [["--noob", "5"], ["-t", "0"], ["-g", "1;;2"], ["-o", "absent/out"], ["--what"]]
)
def test_bad_flags_are_refused_before_any_work(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)


def test_a_failed_write_leaves_the_earlier_output_whole():
    main(["-t", "3", "-s", "1", "--nolinear"])
    earlier = outputs("modelchoice_out")
    Path("modelchoice_out.lda").mkdir()
    assert main(["-t", "4"]) == 1
    Path("modelchoice_out.lda").rmdir()
    assert outputs("modelchoice_out") == earlier
    assert len(list(Path().iterdir())) == 3 + len(earlier)


def test_model_choice_writes_abcrangers_files(written, capsys):
    scenarios, _, stats = written
    assert main(["-t", "30", "-s", "4", "-n", "200", "-c", "2", "-j", "1", "--allpost"]) == 0
    observed = abc.read_observed("statobsRF.txt")
    found = abc.model_choice(stats[:200], scenarios[:200], observed, 30, True, 2, 4)
    files = outputs("modelchoice_out")
    assert capsys.readouterr().out == files["predictions"]
    heading, *rows = files["predictions"].splitlines()
    assert heading == "     Target n°  votes model1  votes model2 selected model  post proba"
    assert {len(row) for row in rows} == {len(heading)}
    expected = [[1, 2], *found.votes.T, found.selected, found.posterior_probability]
    np.testing.assert_allclose(np.loadtxt(rows).T, expected, atol=5e-4)
    np.testing.assert_allclose(np.loadtxt(files["ooberror"].splitlines()), found.oob_curve, 1e-5)
    same(np.loadtxt(files["confusion"].splitlines()[4:], usecols=[2, 3]), found.confusion.T)
    same(np.loadtxt(files["lda"].splitlines())[:, 1], [0, 0, *scenarios[:200]])
    assert np.loadtxt(files["allpost"].splitlines()[1:]).shape == (2, 3)
    names = [line.split(": ")[0] for line in files["importance"].splitlines()]
    assert sorted(names) == sorted([*diyabc.STATISTICS, "LDA1", "NOISE1", "NOISE2"])
    assert "- 200 simulated datasets\n- 30 trees\n" in files["settings"]

    main(["-t", "30", "-g", "2;1", "-o", "swapped", "--save"])
    assert "--save has no effect" in capsys.readouterr().err
    same(np.loadtxt(outputs("swapped")["predictions"].splitlines()[1:])[:, 3], 3 - found.selected)


@pytest.mark.parametrize("parameter", ["t1", "µmic_1", "N1*Nb"])
def test_estimation_writes_abcrangers_files_within_the_simulated_range(parameter, written):
    scenarios, parameters, _ = written
    columns = [diyabc.PARAMETERS.index(name) for name in parameter.split("*")]
    values = parameters[scenarios == 2][:100, columns].prod(axis=1)
    Path("one.txt").write_text("0.25 0.25 2")
    assert main([*ESTIMATION, parameter, "-t", "30", "-n", "100", "-b", "one.txt"]) == 0
    files = outputs("estimparam_out")
    _, heading, row = files["predictions"].splitlines()
    assert heading == "   Expectation        Median Quantile_0.05 Quantile_0.95      Variance"
    mean, median, lower, upper, _ = map(float, row.split())
    assert values.min() * (1 - 1e-5) <= lower <= median <= upper <= values.max() * (1 + 1e-5)
    simulated, weights = np.loadtxt(files["predweights"].splitlines()[1:], delimiter=",").T
    np.testing.assert_allclose([*simulated, simulated @ weights], [*values, mean], 2e-5)
    assert re.search(r"\n {13}90% coverage : 0\.\d+", files["oobstats"])
    assert files["oobstats"].count("NMAE") == 4
    assert np.abs(np.loadtxt(files["plsweights"].splitlines(), usecols=1)).sum() == pytest.approx(
        1, 1e-5
    )
    assert files["importance"].count("Comp ") == len(files["plsvar"].splitlines()) > 0


@pytest.mark.parametrize("flags", [[], [*ESTIMATION, "N1"]])
def test_the_command_warns_of_a_far_observation_and_still_answers(flags, written, capsys):
    row = written[2][written[0] == 2][0].astype(float)
    row[1] = 1e6
    np.savetxt("statobsRF.txt", row[None])
    assert main(["-t", "3", "-o", "far", *flags]) == 0
    start = "weald-abc: warning: observed is far from all simulations: row 0 in "
    assert capsys.readouterr().err.startswith(f"{start}'{diyabc.STATISTICS[1]}'.")
    assert "predictions" in outputs("far")
