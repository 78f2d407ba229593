"""Install the course for this session, and leave Colab's own libraries as they are."""

import contextlib
import importlib.metadata
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path


def set_up_colab(wheel: str, notebook: str, language: str) -> None:
    os.environ["FA_TEACH_LANGUAGE"] = language
    private = Path(tempfile.gettempdir(), "fa-teach", "site-packages")
    if not (private / "chardet").exists():  # which is installed last
        install_release(wheel, notebook, private)
    # Colab has an old chardet, which misreads Chinese files, and may have imported it already.
    # Its 5.2 misread 62 of 600 small simulated CSV files, and version 7 misread 6.
    sys.path.insert(0, str(private))
    os.environ["PYTHONPATH"] = f"{private}:{os.environ.get('PYTHONPATH', '')}".rstrip(":")
    for name in [name for name in sys.modules if name.partition(".")[0] == "chardet"]:
        del sys.modules[name]
    importlib.invalidate_caches()
    from autograder.learner import colab

    colab.fetch_data_files(notebook)
    print("The course is ready. 课程已就绪。")


def install_release(wheel: str, notebook: str, private: Path) -> None:
    from google.colab import files

    print(f"Choose the file {wheel}. 请选择这个文件。")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        wheels = [name for name in files.upload() if name.endswith(".whl")]
        if not (wheels and zipfile.Path(wheels[0], f"fa_teach/course/{notebook}").exists()):
            raise ValueError(f"This notebook needs {wheel}. Run this cell again, and choose it.")
        print("Installing. 正在安装。", flush=True)
        pip_install("--no-deps", wheels[0])
    importlib.invalidate_caches()
    needs = importlib.metadata.requires("fa-teach") or []
    pip_install(*(need for need in needs if not need.startswith(("jupyterlab", "chardet"))))
    pip_install(f"--target={private}", *(need for need in needs if need.startswith("chardet")))


def pip_install(*arguments: str) -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"The set-up stopped.\n{done.stderr}")
