"""Making a workspace."""

import subprocess
from pathlib import Path

from faultlens.errors import refusal
from pipelines.workspace import Workspace
from pipelines.workspace.atomic import write_atomically

TEMPLATES = Path(__file__).with_name("templates")
# params.yaml comes last: a folder is no workspace without it, so an interrupted init can be repeated.
FILES = {
    ".gitignore": "gitignore",
    ".dvcignore": "dvcignore",
    ".dvc/.gitignore": "dvc-gitignore",
    ".dvc/config": "dvc-config",
    "bentofile.yaml": "bentofile.yaml",
    "dvc.yaml": "dvc.yaml",
    "params.yaml": "params.yaml",
}


def init_workspace(path: Path) -> Workspace:
    root = Path(path).resolve()
    if root.is_file():
        raise refusal("This is a file", "Name a folder, new or existing", file=root)
    contents = {
        name: _merged(root / name, (TEMPLATES / source).read_bytes()) for name, source in FILES.items()
    }

    root.mkdir(parents=True, exist_ok=True)
    new_repository = not (root / ".git").exists()
    if new_repository:
        _git(root, "init")
    for name, content in contents.items():
        write_atomically(root / name, content)
    if new_repository:
        _first_commit(root)
        write_atomically(Workspace(root).first_copy_mark, b"")
    return Workspace(root)


def _merged(file: Path, template: bytes) -> bytes:
    """A user's ignore files are added to. No other file is ever overwritten."""
    if not file.exists():
        return template
    existing = file.read_bytes()
    if file.name.endswith("ignore"):
        return existing if template in existing else existing + b"\n" + template
    if existing != template:
        raise refusal("This file exists already", "Work in this folder as it is, or name another", file=file)
    return existing


def _first_commit(root: Path) -> None:
    """`dvc exp run` needs a commit to start from."""
    _git(root, "add", "--force", *FILES)
    known = (
        subprocess.run(["git", "var", "GIT_COMMITTER_IDENT"], cwd=root, capture_output=True).returncode == 0
    )
    author = [] if known else ["-c", "user.name=faultlens", "-c", "user.email=faultlens@localhost"]
    _git(root, *author, "commit", "--no-gpg-sign", "--no-verify", "--message", "Make a faultlens workspace")


def _git(root: Path, *arguments: str) -> None:
    try:
        subprocess.run(["git", *arguments], cwd=root, capture_output=True, errors="replace", check=True)
    except FileNotFoundError:
        raise refusal("A workspace needs git, and it was not found", "Install git") from None
    except subprocess.CalledProcessError as error:
        raise refusal(f"git failed: {error.stderr.strip()}", file=root) from None
