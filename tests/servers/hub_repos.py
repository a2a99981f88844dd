"""What the Hub's stand-in keeps, and the rules by which it refuses cards and commits."""

import difflib
import hashlib
import re
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime

import yaml

LFS_SUFFIXES = (".zip", ".parquet", ".safetensors", ".npz", ".npy", ".gz", ".bin", ".png")
REGULAR_LIMIT = 10 * 2**20
COLOURS = ("red", "yellow", "green", "blue", "indigo", "purple", "pink", "gray")
SDKS = ("gradio", "docker", "static")
# A part of the Hub's list.
LICENCES = {"apache-2.0", "bsd-2-clause", "bsd-3-clause", "mit", "gpl-3.0", "other", "unknown"}
LICENCES |= {"cc0-1.0", "cc-by-4.0", "cc-by-sa-4.0", "cc-by-nc-4.0", "cc-by-nc-sa-4.0"}
LICENCES |= {"cc-by-2.0", "cc-by-3.0", "cc-by-sa-3.0", "gpl-2.0", "lgpl-3.0"}


class Refused(Exception):
    def __init__(self, status, message, code="", **body):
        self.status, self.message, self.code, self.body = status, message, code, body


def now():
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z"


@dataclass(frozen=True)
class Blob:
    data: bytes
    lfs: bool = False
    #: What listings report, if not the true size: a huge file without the bytes.
    claimed: int | None = None

    @property
    def size(self):
        return self.claimed or len(self.data)

    @property
    def sha256(self):
        return hashlib.sha256(self.data).hexdigest()

    @property
    def in_git(self):
        head = "version https://git-lfs.github.com/spec/v1"
        pointer = f"{head}\noid sha256:{self.sha256}\nsize {self.size}\n"
        return pointer.encode() if self.lfs else self.data

    @property
    def git_id(self):
        return hashlib.sha1(b"blob %d\0%s" % (len(self.in_git), self.in_git)).hexdigest()

    @property
    def etag(self):
        return self.sha256 if self.lfs else self.git_id

    def listed(self, path):
        entry = {"type": "file", "path": path, "size": self.size, "oid": self.git_id}
        if self.lfs:
            entry["lfs"] = {"oid": self.sha256, "size": self.size, "pointerSize": len(self.in_git)}
        return entry


@dataclass
class Commit:
    files: dict
    author: str
    title: str
    parent: "Commit | None" = None
    sha: str = field(default_factory=lambda: hashlib.sha1(uuid.uuid4().bytes).hexdigest())
    date: str = field(default_factory=now)


@dataclass
class Discussion:
    num: int
    title: str
    author: str
    #: Where a pull request left `main`, and where it is now. None for a plain discussion.
    base: Commit | None = None
    head: Commit | None = None
    status: str = "open"
    events: list = field(default_factory=list)
    created: str = field(default_factory=now)

    def note(self, kind, author, **data):
        event = {"id": uuid.uuid4().hex[:24], "type": kind, "createdAt": now(), "data": data}
        self.events.append(event | {"author": {"name": author}})
        return self.events[-1]

    def comment(self, author, text):
        latest = {"raw": text, "html": "", "updatedAt": now()}
        return self.note("comment", author, edited=False, hidden=False, latest=latest, history=[])

    @property
    def comments(self):
        said = (event for event in self.events if event["type"] == "comment")
        return [(event["author"]["name"], event["data"]["latest"]["raw"]) for event in said]

    @property
    def changes(self):
        """Each path that the pull request touches, with its new blob or None."""
        old, new = self.base.files, self.head.files
        return {p: new.get(p) for p in sorted({*old, *new}) if old.get(p) != new.get(p)}

    def diff(self):
        lines = []
        for path, new in self.changes.items():
            sides = [self.base.files.get(path), new]
            old_text, new_text = ((b.in_git if b else b"").decode("latin-1") for b in sides)
            names = [f"{s}/{path}" if b else "/dev/null" for s, b in zip("ab", sides, strict=True)]
            lines.append(f"diff --git a/{path} b/{path}")
            lines += difflib.unified_diff(
                old_text.splitlines(), new_text.splitlines(), *names, lineterm=""
            )
        return "\n".join(lines)


class Repo:
    def __init__(self, kind, name, private, creator, sdk=None):
        self.kind, self.name, self.private, self.sdk = kind, name, private, sdk
        attributes = "".join(f"*{s} filter=lfs diff=lfs merge=lfs -text\n" for s in LFS_SUFFIXES)
        self.main = Commit({".gitattributes": Blob(attributes.encode())}, creator, "initial commit")
        self.commits = {self.main.sha: self.main}
        self.discussions, self.uploaded, self.secrets, self.variables = {}, {}, {}, {}

    @property
    def path(self):
        return self.name if self.kind == "model" else f"{self.kind}s/{self.name}"

    @property
    def files(self):
        """What `main` holds, apart from the `.gitattributes` that every repository starts with."""
        return {p: blob.data for p, blob in self.main.files.items() if p != ".gitattributes"}

    def pull_request(self, revision):
        match = re.fullmatch(r"refs/pr/(\d+)", revision)
        return self.discussions.get(int(match[1])) if match else None

    def at(self, revision):
        request = self.pull_request(revision)
        commit = self.main if revision == "main" else self.commits.get(revision)
        if not (commit := commit or (request and request.head)):
            raise Refused(404, f"Invalid rev id: {revision}", "RevisionNotFound")
        return commit

    def commit(self, parent, changes, author, title):
        files = {path: blob for path, blob in (parent.files | changes).items() if blob}
        made = Commit(files, author, title, parent)
        self.commits[made.sha] = made
        return made

    def open_discussion(self, title, author, text, pull_request):
        start = self.main if pull_request else None
        opened = Discussion(len(self.discussions) + 1, title, author, start, start)
        opened.comment(author, text)
        self.discussions[opened.num] = opened
        return opened

    def conflicts(self, request):
        now, then = self.main.files, request.base.files
        return [p for p, blob in request.changes.items() if now.get(p) not in (then.get(p), blob)]


def needs_lfs(path, size, sample):
    return size > 0 and (path.endswith(LFS_SUFFIXES) or size > REGULAR_LIMIT or b"\0" in sample)


def card_faults(text, kind):
    """The documented rules for a card's header; the real Hub has more."""
    match = re.match(r"\s*---\r?\n(.*?)\r?\n---", text, re.S)
    try:
        header = yaml.safe_load(match[1]) if match else {}
    except yaml.YAMLError as error:
        return [f"Invalid YAML in README.md: {error}"]
    if not isinstance(header, dict):
        return ["The metadata must be an object"]
    faults = []
    licences = header.get("license", [])
    if set([licences] if isinstance(licences, str) else licences) - LICENCES:
        faults.append('"license" must be one of the known identifiers')
    if not re.fullmatch(r"[a-z0-9.-]+", header.get("license_name", "a")):
        faults.append('"license_name" must match /^[a-z0-9-.]+$/')
    for key in ("tags", "datasets", "models", "configs", "task_categories"):
        if not isinstance(header.get(key, []), list):
            faults.append(f'"{key}" must be an array')
    if kind == "space":
        for key, allowed in (("colorFrom", COLOURS), ("colorTo", COLOURS), ("sdk", SDKS)):
            if header.get(key, allowed[0]) not in allowed:
                faults.append(f'"{key}" must be one of [{", ".join(allowed)}]')
        if len(header.get("short_description", "")) > 60:
            faults.append('"short_description" length must be less than or equal to 60 characters')
        if header.get("emoji", "🙂").isascii():
            faults.append('"emoji" must be an emoji')
    return faults
