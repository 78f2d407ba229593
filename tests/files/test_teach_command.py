"""The `fa-teach` command."""

import json
import os
import socket
import subprocess
import sys
import time
from urllib.request import ProxyHandler, build_opener

import nbformat
import pytest
from user_files import CASES, REGIONS, saved

from fa_teach.commands import start
from fa_teach.commands.cli import main
from fa_teach.extraction import METHODS
from fa_teach.rotation import ROTATIONS

COMMAND = [
    sys.executable,
    "-c",
    "import sys, fa_teach.commands.cli; sys.exit(fa_teach.commands.cli.main())",
]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_analyze_overwrites_none_of_the_users_files(tmp_path, capsys):
    folder = tmp_path / "我的 data"
    folder.mkdir()
    path = saved(folder, REGIONS.read_text(encoding="utf-8"), "scores.csv")
    saved(folder, "mine", "report.html")
    before = contents(folder)
    options = "--factors 2 --method ml --rotation oblimin --scoring bartlett --na -99 999"
    assert main(["analyze", str(path), *options.split(), "--out", str(folder)]) == 0
    after = contents(folder)
    assert before.items() < after.items()
    assert {p.name for p in after.keys() - before} == {
        "scores-report.html",
        "scores-report.docx",
        "scores-scores.csv",
        "scores-model.txt",
    }
    printed = capsys.readouterr()
    assert "14.503" in printed.out and "Bartlett scores" in printed.out and not printed.err


def test_bad_input_gets_a_message_and_writes_nothing(tmp_path, capsys):
    path = CASES / "corr_one_factor.csv"
    assert main(["analyze", str(path), "--out", str(tmp_path / "out")]) == 1
    error = capsys.readouterr().err
    assert "--n 200" in error and "=" not in error and not contents(tmp_path)


def test_a_locale_without_chinese(tmp_path):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    path = saved(tmp_path, REGIONS.read_text(encoding="utf-8"), "地区.csv")
    arguments = [*COMMAND, "analyze", path, "--out", tmp_path]
    done = subprocess.run(arguments, env=os.environ | plain, capture_output=True, check=True)
    assert b"KMO is 0.766" in done.stdout
    assert "人均产值" in (tmp_path / "地区-report.html").read_text(encoding="utf-8")


def test_the_help_names_every_choice(capsys):
    with pytest.raises(SystemExit):
        main(["analyze", "--help"])
    text = capsys.readouterr().out
    assert [name for name in [*METHODS, *ROTATIONS] if name not in text] == []


def test_starting_again_restores_what_is_missing_and_touches_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["start", "--no-lab"]) == 0
    folder = tmp_path / "my-course"
    fresh = contents(folder)
    visible = {name: data for name, data in fresh.items() if name.parts[0] != ".fa-teach"}
    assert visible.items() <= contents(start.COURSE).items()
    answers = folder / "03_loadings" / "exercises.ipynb"
    assert main(["start", "--no-lab"]) == 0 and contents(folder) == fresh
    answers.write_bytes(b"my answers")
    assert main(["start", "--no-lab"]) == 0 and answers.read_bytes() == b"my answers"
    answers.unlink()
    assert main(["start", "--no-lab"]) == 0 and contents(folder) == fresh


@pytest.mark.slow
def test_lab_opens_on_the_progress_page_with_this_python(tmp_path):
    """Even though the user has another kernel of the same name."""
    other = tmp_path / "jupyter" / "kernels" / "python3"
    other.mkdir(parents=True)
    saved(other, json.dumps({"argv": ["other"], "display_name": "Other"}), "kernel.json")
    home = {f"JUPYTER_{name}_DIR": str(tmp_path / "jupyter") for name in ("DATA", "CONFIG")}
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    lab = f"--no-browser --ip 127.0.0.1 --port {port} --port-retries 0 --IdentityProvider.token=t"
    folder, log = tmp_path / "我的 course", tmp_path / "log"

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def get(path):
        return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/{path}?token=t")

    with log.open("wb") as errors:
        environment = os.environ | home | {"JUPYTER_PREFER_ENV_PATH": "0"}
        arguments = [*COMMAND, "start", folder, "--", *lab.split()]
        server = subprocess.Popen(arguments, env=environment, stderr=errors)
    try:
        while not is_listening():
            assert server.poll() is None, log.read_bytes()
            time.sleep(0.1)
        first = min(folder.glob("*/lesson.ipynb")).relative_to(folder).as_posix()
        assert "/lab/tree/progress.ipynb" in get("").url
        kernel = json.load(get("api/kernelspecs"))["kernelspecs"]["python3"]["spec"]
        assert kernel["argv"][0] == sys.executable
        served = nbformat.from_dict(json.load(get(f"api/contents/{first}"))["content"])
        assert {c.metadata.trusted for c in served.cells if c.cell_type == "code"} == {True}
        news = json.load(get("lab/api/settings/@jupyterlab/apputils-extension:notification"))
        assert news["schema"]["properties"]["fetchNews"]["default"] == "false"
    finally:
        server.terminate()
        server.wait()
