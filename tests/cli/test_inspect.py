import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from cli.main import main

RATE_HZ, RPM = 12_000, 1740
OPTIONS = ["--rate", str(RATE_HZ), "--rpm", str(RPM), "--bearing", "SKF 6205-2RS"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signals")
    noise = np.random.default_rng(0).standard_normal(2 * RATE_HZ)
    since_impact = np.arange(len(noise)) / RATE_HZ * RPM / 60 * 3.585 % 1
    np.savetxt(folder / "sound.csv", noise + np.sin(2 * np.pi * RPM / 60 * np.arange(len(noise)) / RATE_HZ))
    np.savetxt(folder / "worn.csv", noise * (1 + 5 * np.exp(-10 * since_impact)))
    return folder


@pytest.fixture(autouse=True)
def signals(written, tmp_path, monkeypatch):
    """A folder that is no workspace, with a sound bearing's signal and an outer-race fault's."""
    monkeypatch.chdir(shutil.copytree(written, tmp_path, dirs_exist_ok=True))


def test_a_signal_file_gets_a_verdict_and_a_page_outside_a_workspace(capsys):
    assert main(["inspect", "worn.csv", *OPTIONS, "--unit", "g", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["source"], answer["verdict"]) == ("worn.csv", "outer")
    page = Path(answer["report"]).read_text()
    assert "Outer-race fault" in page and f"{answer['velocity_mm_s']:.3g} mm/s" in page
    assert page.count("data:image/png") == 3 + len(answer["faults"])


def test_a_bad_file_is_reported_and_the_others_are_answered(capsys):
    Path("sound.csv").rename("a&b.csv")
    Path("manifest.csv").write_text("file\na&b.csv\nbroken.wav\nworn.csv\n")
    Path("broken.wav").write_text("no sound")
    assert main(["inspect", "manifest.csv", *OPTIONS, "--json", "--plots", "1", "--page", "all.html"]) == 2
    printed = capsys.readouterr()
    verdicts = [json.loads(line)["verdict"] for line in printed.out.splitlines()]
    assert verdicts == ["no_fault_found", None, "outer"]
    assert "broken.wav" in printed.err
    page = Path("all.html").read_text()
    assert "a&amp;b.csv" in page and '<h2 id="recording-2">worn.csv' in page


def test_the_table_gives_the_reasons_and_no_page_is_written_without_plots(capsys):
    assert main(["inspect", "worn.csv", *OPTIONS, "--plots", "0"]) == 0
    assert "outer-race order" in capsys.readouterr().out
    assert not Path("reports").exists()


def test_the_worst_asset_comes_first_and_each_of_its_faults_has_a_plot(capsys):
    shaking = 3 * np.sin(2 * np.pi * RPM / 60 * np.arange(2 * RATE_HZ) / RATE_HZ)
    np.savetxt("shaking.csv", 0.1 * (np.loadtxt("worn.csv") + shaking))
    np.savetxt("quiet.csv", 0.01 * np.loadtxt("sound.csv"))
    np.savetxt("faint.csv", 0.01 * np.loadtxt("worn.csv"))
    Path("route.csv").write_text("file,asset\nfaint.csv,fan\nquiet.csv,pump\nshaking.csv,pump\n")
    assert (
        main(["inspect", "route.csv", *OPTIONS, "--unit", "g", "--plots", "1", "--page", "route.html"]) == 0
    )
    rows = capsys.readouterr().out.splitlines()[1:4]
    assert [row.split()[1] for row in rows] == ["shaking.csv", "quiet.csv", "faint.csv"]
    assert "outer, imbalance" in rows[0] and "Act now" in rows[0]
    assert Path("route.html").read_text().count("The plot that shows it") == 3


def test_currents_need_no_speed(capsys):
    angle = 2 * np.pi * 50 * np.arange(4000) / 2000
    np.save(
        "motor.npy",
        np.column_stack([np.cos(angle - k * 2.094) + 0.15 * np.cos(angle + k * 2.094) for k in range(3)]),
    )
    Path("motor.csv").write_text(
        "recording,file,channel,phase\n" + "".join(f"run,motor.npy,{k + 1},{'abc'[k]}\n" for k in range(3))
    )
    assert main(["inspect", "motor.csv", "--kind", "current", "--rate", "2000", "--page", "motor.html"]) == 0
    assert "Stator unbalance" in capsys.readouterr().out
    assert "The plot that shows it" in Path("motor.html").read_text()


@pytest.mark.parametrize("samples", [np.zeros(24_000), np.arange(300.0), np.arange(5.0)])
def test_an_unusable_signal_still_gets_its_page(samples):
    np.savetxt("poor.csv", samples)
    assert main(["inspect", "poor.csv", *OPTIONS, "--page", "poor.html"]) == 0
    assert ("Inconclusive" if samples.any() else "Bad measurement") in Path("poor.html").read_text()


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (OPTIONS[:2], "--rpm"),
        ([*OPTIONS, "--page", "worn.csv"], ".html"),
        ([*OPTIONS, "--page", "worn.csv/page.html"], "--page"),
    ],
)
def test_refusals_name_the_remedy(options, remedy, capsys):
    np.savetxt("short.csv", np.arange(5.0))  # its page has next to nothing to draw
    assert main(["inspect", "short.csv", *options]) == 2
    assert remedy in capsys.readouterr().err


def test_a_refused_option_is_named_as_it_was_typed(capsys):
    assert main(["inspect", "worn.csv", "--rate", "12k"]) == 2
    assert capsys.readouterr().err.startswith("--rate: '12k' is not a number")
