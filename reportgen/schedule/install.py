"""What a workflow installs. The name reportgen on PyPI is another project's, so never that."""

import json
import re
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from reportgen.errors import InputError
from reportgen.models.import_paths import LIBRARIES
from reportgen.settings.model import Settings
from reportgen.sources.locations import is_url

_FIX = (
    "Give --install a git URL, as in git+https://HOST/OWNER/reportgen.git@TAG, or the path of a "
    "copy or a wheel of reportgen inside the repository."
)


def requirements(settings: Settings, install: str | None, repository: Path) -> list[str]:
    """The arguments of `pip install`."""
    source = install or _origin(repository)
    extras = f"[{','.join(names)}]" if (names := _extras(settings)) else ""
    if is_url(source) or source.startswith("git@"):
        own = f"reportgen{extras} @ {_git_url(source)}"
    else:
        own = f"{_path_inside(Path(source), repository)}{extras}"
    libraries = {(model.estimator or "").partition(".")[0] for model in settings.models.values()}
    return [own, *sorted(libraries.intersection(LIBRARIES) - {"sklearn"})]


def _extras(settings: Settings) -> list[str]:
    suffixes = {model.file.suffix.lower() for model in settings.models.values() if model.file}
    needed = {
        "sql": settings.sql is not None,
        "skops": ".skops" in suffixes,
        "cluster": settings.cluster is not None,
        "onnx": ".onnx" in suffixes,
    }
    return [extra for extra, is_needed in needed.items() if is_needed]


def _origin(repository: Path) -> str:
    """Where this copy was installed from (PEP 610), if a runner can reach that too."""
    try:
        record = json.loads(distribution("reportgen").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        record = {}
    url: str = record.get("url", "")
    if url.startswith("file:"):
        folder = Path(url2pathname(urlsplit(url).path))
        if folder.resolve().is_relative_to(repository.resolve()):
            return str(folder)
    elif record.get("vcs_info", {}).get("vcs") == "git":
        return f"git+{url}@{record['vcs_info']['commit_id']}"
    raise InputError(
        "The workflow has to install reportgen, and this copy came from no place that a runner "
        f"can reach. {_FIX}"
    )


def _git_url(source: str) -> str:
    url = re.sub(r"^git@([^:/]+):", r"ssh://git@\1/", source).removeprefix("git+")
    scheme, _, rest = url.partition("://")
    if scheme not in ("https", "ssh"):
        raise InputError(f"--install takes a git URL over https or ssh. {_FIX}")
    user = rest.partition("/")[0].rpartition("@")[0]
    # Over https, a user name by itself is often a token. A slash in a password hides its @.
    if (user and (scheme, user) != ("ssh", "git")) or re.match(r"[^/@]*:(?!\d+/)", rest):
        raise InputError(
            "The URL to install from holds a user name or password, which the workflow would "
            "show. Give --install the URL without it, and let the runner sign in with a secret."
        )
    return f"git+{url}"


def _path_inside(path: Path, repository: Path) -> str:
    is_wheel = path.suffix == ".whl" and path.is_file()
    if not is_wheel and not (path / "pyproject.toml").is_file():
        raise InputError(
            "--install names no wheel and no folder with a pyproject.toml. A package name will "
            f"not do, since reportgen on PyPI is another project. {_FIX}"
        )
    if not path.resolve().is_relative_to(repository.resolve()):
        raise InputError(f"{path} is outside the repository, where no runner can see it. {_FIX}")
    # Without the leading dot, pip would take a folder named reportgen for the PyPI name.
    return f"./{path.resolve().relative_to(repository.resolve()).as_posix()}"
