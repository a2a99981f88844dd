"""A loopback stand-in for the Hugging Face Hub, for the real `huggingface_hub` client.

    with HubServer() as hub:
        hub.api("ada").create_repo("ada/submissions", repo_type="dataset")
        with hub.signed_in("bob"):      # this process's default endpoint and token; None for none
            ...
        subprocess.run(..., env=os.environ | hub.environment("bob"))
        repo = hub.repo("dataset", "ada/submissions")
        repo.files, repo.discussions[1].author, repo.discussions[1].changes

It follows the client's source and the Hub's documentation, and was never compared with the live
Hub. Large files travel by LFS; it does not speak Xet, and it builds and runs no Space.
"""

import base64
import contextlib
import json
import os
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import parse_qs, unquote, urlsplit

from tests.servers.hub_repos import SDKS, Blob, Refused, Repo, card_faults, needs_lfs

_API = r"/api/(model|dataset|space)s/([^/]+/[^/]+)"
_WEB = r"/(?:(dataset|space)s/)?([^/]+/[^/]+)"
_ROUTES = [
    ("GET", r"/api/whoami-v2", "whoami"),
    ("POST", r"/api/repos/create", "create_repo"),
    ("POST", r"/api/validate-yaml", "validate_yaml"),
    ("GET", _API + r"(?:/revision/([^/]+))?", "info"),
    ("GET", _API + r"/auth-check(/write)?", "auth_check"),
    ("GET", _API + r"/tree/([^/]+)(?:/(.+))?", "tree"),
    ("POST", _API + r"/paths-info/([^/]+)", "paths_info"),
    ("GET", _API + r"/commits/([^/]+)", "history"),
    ("POST", _API + r"/preupload/([^/]+)", "preupload"),
    ("POST", _API + r"/commit/([^/]+)", "commit"),
    ("GET", _API + r"/discussions", "discussions"),
    ("POST", _API + r"/discussions", "open_discussion"),
    ("GET", _API + r"/discussions/(\d+)", "discussion"),
    ("POST", _API + r"/discussions/(\d+)/(comment|status|merge)", "answer"),
    ("GET|POST", _API + r"/(secrets|variables)", "settings"),
    ("POST", _WEB + r"\.git/info/lfs/objects/batch", "lfs_batch"),
    ("PUT", _WEB + r"/storage/([0-9a-f]{64})", "lfs_put"),
    ("GET|HEAD", _WEB + r"/resolve/([^/]+)/(.+)", "resolve"),
]


@dataclass
class Request:
    method: str
    path: str
    query: dict
    raw: bytes
    #: The name of the method that serves it, such as "commit" or "resolve".
    route: str = ""
    user: str | None = None
    can_write: bool = False
    status: int = 0

    @property
    def json(self):
        return json.loads(self.raw or b"{}")


class HubServer:
    """`fault(request)` may return a status to fail with; `late_fault` does so after the work."""

    def __init__(self, *, free=(), organisations=None, page=50):
        #: Owners with no paid plan; each organisation's members; how long a page of a listing is.
        self.free, self.organisations, self.page = set(free), organisations or {}, page
        self.repos, self.requests = {}, []
        self.fault = self.late_fault = lambda request: None
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        self._no_xet = mock.patch("huggingface_hub.constants.HF_HUB_DISABLE_XET", True)
        self._no_xet.start()
        return self

    def __exit__(self, *_):
        self._no_xet.stop()
        self._server.shutdown()
        self._server.server_close()

    def token(self, user, role="write"):
        return f"hf_standin_{role}_{user}"

    def api(self, user=None, role="write"):
        from huggingface_hub import HfApi

        return HfApi(endpoint=self.url, token=self.token(user, role) if user else False)

    def repo(self, kind, name):
        return self.repos[kind, name]

    def environment(self, user=None, role="write"):
        """Variables that send another process here, and hide the developer's own token from it."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_TOKEN": self.token(user, role) if user else "",
            "HUGGING_FACE_HUB_TOKEN": "",
            "HF_TOKEN_PATH": os.path.join(os.devnull, "token"),  # noqa: PTH118
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        }

    @contextlib.contextmanager
    def signed_in(self, user, role="write"):
        """The same for this process, where the client has already read its variables."""
        from huggingface_hub import constants, hf_api

        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        here = {"ENDPOINT": self.url, "HUGGINGFACE_CO_URL_TEMPLATE": template}
        with (
            mock.patch.dict(os.environ, self.environment(user, role)),
            mock.patch.multiple(constants, **here, HF_HUB_OFFLINE=False),
            mock.patch.object(hf_api.api, "endpoint", self.url),
            mock.patch("huggingface_hub.utils._auth._get_token_from_file", return_value=None),
        ):
            yield self

    def serve(self, request, authorization):
        """The status, headers and body for one request."""
        self.requests.append(request)
        try:
            parts = self._route(request)
            if token := re.fullmatch(r"Bearer hf_standin_(read|write)_(.+)", authorization):
                request.user, request.can_write = token[2], token[1] == "write"
            elif authorization:
                raise Refused(401, "Invalid credentials in Authorization header")
            if status := self.fault(request):
                raise Refused(status, "Scripted fault")
            with self._lock:
                if parts:
                    parts[:2] = [self._find(request, parts[0] or "model", parts[1])]
                answer = getattr(self, f"_{request.route}")(request, *parts)
            if status := self.late_fault(request):
                raise Refused(status, "Scripted fault")
        except Refused as refused:
            headers = {
                "X-Error-Code": refused.code,
                "X-Error-Message": ascii(refused.message)[1:-1],
            }
            return refused.status, headers, {"error": refused.message, **refused.body}
        return answer if isinstance(answer, tuple) else (200, {}, answer)

    def _route(self, request):
        for methods, pattern, name in _ROUTES:
            if request.method in methods and (match := re.fullmatch(pattern, request.path)):
                request.route = name
                return [part and unquote(part) for part in match.groups()]
        raise Refused(404, f"The stand-in does not serve {request.method} {request.path}")

    def _find(self, request, kind, name):
        repo = self.repos.get((kind, name))
        hidden = repo and repo.private and not self._owns(request, name)
        if repo is None or (hidden and request.route != "lfs_put"):  # that address is signed
            raise Refused(404 if request.user else 401, "Repository not found", "RepoNotFound")
        return repo

    def _owns(self, request, name):
        owner = name.partition("/")[0]
        return request.user in self.organisations.get(owner, [owner])

    def _allow(self, request, owned=None):
        if not request.user:
            raise Refused(401, "Invalid username or password.")
        if not request.can_write:
            raise Refused(403, "You must use a write token")
        if owned and not self._owns(request, owned):
            raise Refused(403, f"You don't have the rights to write to {owned}")

    def _allow_commit(self, request, repo, revision):
        pull = repo.pull_request(revision)
        anyone = "create_pr" in request.query or (pull and pull.author == request.user)
        self._allow(request, None if anyone else repo.name)

    def _whoami(self, request):
        if not request.user:
            raise Refused(401, "Invalid username or password.")
        groups = [{"name": o} for o, users in self.organisations.items() if request.user in users]
        token = {"role": "write" if request.can_write else "read"}
        auth = {"type": "access_token", "accessToken": token}
        return {"type": "user", "name": request.user, "orgs": groups, "auth": auth}

    def _create_repo(self, request):
        body = request.json
        kind, owner = body.get("type", "model"), body["organization"] or request.user
        name = f"{owner}/{body['name']}"
        self._allow(request, name)
        repo = Repo(kind, name, body.get("visibility") == "private", request.user, body.get("sdk"))
        if (kind, name) in self.repos:
            raise Refused(409, f"You already created this {kind} repo", url=self._address(repo))
        if kind == "space" and repo.sdk not in SDKS:
            raise Refused(400, f'"sdk" must be one of {SDKS}')
        if kind == "space" and repo.sdk != "static" and owner in self.free:
            raise Refused(402, "Gradio and Docker Spaces need a paid plan")
        for part in ("secrets", "variables"):
            getattr(repo, part).update({s["key"]: s["value"] for s in body.get(part, [])})
        self.repos[kind, name] = repo
        return {"url": self._address(repo), "name": name}

    def _address(self, repo):
        return f"{self.url}/{repo.path}"

    def _validate_yaml(self, request):
        if faults := card_faults(request.json["content"], request.json["repoType"]):
            raise Refused(400, faults[0], errors=[{"message": fault} for fault in faults])
        return {"errors": [], "warnings": []}

    def _info(self, request, repo, revision):
        commit = repo.at(revision or "main")
        siblings = [{"rfilename": path} for path in commit.files]
        about = {"id": repo.name, "sha": commit.sha, "private": repo.private, "siblings": siblings}
        return about | ({"sdk": repo.sdk} if repo.sdk else {})

    def _auth_check(self, request, repo, write):
        if write:
            self._allow(request, repo.name)
        return {}

    def _tree(self, request, repo, revision, folder):
        prefix, entries = f"{folder}/" if folder else "", {}
        deep = request.query.get("recursive", "").lower() == "true"
        for path, blob in sorted(repo.at(revision).files.items()):
            names = path.removeprefix(prefix).split("/") if path.startswith(prefix) else []
            for depth in range(1, len(names) + 1 if deep else min(2, len(names) + 1)):
                part = prefix + "/".join(names[:depth])
                directory = {"type": "directory", "path": part, "oid": "0" * 40}
                entries[part] = blob.listed(path) if part == path else directory
        if not entries:
            raise Refused(404, f"{folder} does not exist on {revision}", "EntryNotFound")
        start = int(request.query.get("cursor", 0))
        following = f"{self.url}{request.path}?recursive={deep}&cursor={start + self.page}"
        more = {"Link": f'<{following}>; rel="next"'} if start + self.page < len(entries) else {}
        return 200, more, list(entries.values())[start : start + self.page]

    def _paths_info(self, request, repo, revision):
        files, paths = repo.at(revision).files, parse_qs(request.raw.decode()).get("paths", [])
        return [files[path].listed(path) for path in paths if path in files]

    def _history(self, request, repo, revision):
        commit, found = repo.at(revision), []
        while commit:
            about = {"id": commit.sha, "title": commit.title, "message": "", "date": commit.date}
            found.append(about | {"authors": [{"user": commit.author}]})
            commit = commit.parent
        return found

    def _resolve(self, request, repo, revision, path):
        commit = repo.at(revision)
        if path not in commit.files:
            raise Refused(404, "Entry not found", "EntryNotFound")
        blob = commit.files[path]
        return 200, {"X-Repo-Commit": commit.sha, "ETag": f'"{blob.etag}"'}, blob.data

    def _preupload(self, request, repo, revision):
        self._allow_commit(request, repo, revision)
        present, answers = repo.at(revision).files, []
        for file in request.json["files"]:
            path = file["path"]
            large = needs_lfs(path, file["size"], base64.b64decode(file["sample"]))
            answer = {"path": path, "uploadMode": "lfs" if large else "regular"}
            known = {"oid": present[path].etag} if path in present else {}
            answers.append(answer | known | {"shouldIgnore": False})
        return {"files": answers}

    def _lfs_batch(self, request, repo):
        self._allow(request)
        objects = request.json["objects"]
        for wanted in objects:
            if wanted["oid"] not in repo.uploaded:
                address = f"{self._address(repo)}/storage/{wanted['oid']}"
                wanted["actions"] = {"upload": {"href": address}}
        return {"transfer": "basic", "objects": objects}

    def _lfs_put(self, request, repo, oid):
        blob = Blob(request.raw, lfs=True)
        if blob.sha256 != oid:
            raise Refused(400, "The upload does not match its checksum")
        repo.uploaded[oid] = blob
        return {}

    def _commit(self, request, repo, revision):
        self._allow_commit(request, repo, revision)
        header, *steps = map(json.loads, request.raw.splitlines())
        header, parent, changes = header["value"], repo.at(revision), {}
        if not parent.sha.startswith(header.get("parentCommit", "")):
            raise Refused(412, "A commit has happened since. Please refresh and try again.")
        for step in steps:
            changes |= _changes(repo, parent, step["key"], step["value"])
        card = changes.get("README.md")
        if card and (faults := card_faults(card.data.decode(), repo.kind)):
            raise Refused(400, f"Invalid metadata in README.md: {faults[0]}")
        title, pull = header["summary"], repo.pull_request(revision)
        if "create_pr" in request.query:
            pull = repo.open_discussion(title, request.user, header.get("description", ""), True)
        commit = repo.commit(parent, changes, request.user, title)
        made = {"commitUrl": f"{self._address(repo)}/commit/{commit.sha}", "commitOid": commit.sha}
        if not pull:
            repo.main = commit
            return made
        pull.head = commit
        pull.note("commit", request.user, subject=title, oid=commit.sha)
        return made | {"pullRequestUrl": f"{self._address(repo)}/discussions/{pull.num}"}

    def _discussions(self, request, repo):
        def wanted(found):
            facts = {
                "type": "pull_request" if found.head else "discussion",
                "status": "open" if found.status in ("open", "draft") else "closed",
                "author": found.author,
            }
            return all(request.query.get(key, "all") in ("all", facts[key]) for key in facts)

        listed = [_summary(repo, d) for d in reversed(repo.discussions.values()) if wanted(d)]
        start = int(request.query.get("p", 0)) * self.page
        return {"count": len(listed), "start": start, "discussions": listed[start:][: self.page]}

    def _open_discussion(self, request, repo):
        self._allow(request)
        body = request.json
        pull = body["pullRequest"]
        opened = repo.open_discussion(body["title"], request.user, body["description"], pull)
        opened.status = "draft" if pull else "open"
        return {"num": opened.num}

    def _discussion(self, request, repo, number):
        found = _numbered(repo, number)
        details = _summary(repo, found) | {"events": found.events}
        if found.head:
            details["changes"] = {"base": "refs/heads/main"}
            details |= {"filesWithConflicts": repo.conflicts(found), "diff": found.diff()}
        return details

    def _answer(self, request, repo, number, action):
        found, body = _numbered(repo, number), request.json
        anyone = action == "comment" or (action == "status" and found.author == request.user)
        self._allow(request, None if anyone else repo.name)
        if len(body.get("comment", "")) > 65536:
            raise Refused(400, '"comment" is too long')
        if action == "comment":
            return {"newMessage": found.comment(request.user, body["comment"])}
        if found.status == "merged" or found.status == body.get("status"):
            raise Refused(400, f"The discussion is already {found.status}")
        if action == "merge":
            if not found.head or found.status != "open" or repo.conflicts(found):
                raise Refused(400, "This cannot be merged")
            repo.main = repo.commit(repo.main, found.changes, found.author, found.title)
        if "comment" in body:
            found.comment(request.user, body["comment"])
        found.status = body.get("status", "merged")
        return {"newStatus": found.note("status-change", request.user, status=found.status)}

    def _settings(self, request, repo, part):
        self._allow(request, repo.name)
        kept = getattr(repo, part)
        if request.method == "POST":
            if not re.fullmatch(r"[a-zA-Z]\w*", request.json["key"]):
                raise Refused(400, '"key" is not a valid name')
            kept[request.json["key"]] = request.json["value"]
        shown = part == "variables"  # a secret can be replaced, but never read back
        return {key: {"key": key} | ({"value": kept[key]} if shown else {}) for key in kept}


def _changes(repo, parent, kind, step):
    path = step["path"]
    if {"", ".", "..", ".git"} & set(path.rstrip("/").split("/")):
        raise Refused(400, f"Invalid path {path}")
    if kind == "file":
        data = base64.b64decode(step["content"])
        if needs_lfs(path, len(data), data[:512]):
            raise Refused(400, f"Your push was rejected because {path} is large or binary.")
        return {path: Blob(data)}
    if kind == "lfsFile":
        if step["oid"] not in repo.uploaded:
            raise Refused(400, "An LFS pointer pointed to a file that does not exist.")
        return {path: repo.uploaded[step["oid"]]}
    inside = [p for p in parent.files if p.startswith(path.rstrip("/") + "/")]
    if not (gone := inside if kind == "deletedFolder" else {path} & set(parent.files)):
        raise Refused(404, "A file with this name doesn't exist", "EntryNotFound")
    return dict.fromkeys(gone)


def _numbered(repo, number):
    if int(number) not in repo.discussions:
        raise Refused(404, f"No discussion found matching num #{number}")
    return repo.discussions[int(number)]


def _summary(repo, found):
    return {
        "num": found.num,
        "title": found.title,
        "author": {"name": found.author},
        "createdAt": found.created,
        "status": found.status,
        "repo": {"name": repo.name, "type": repo.kind},
        "isPullRequest": bool(found.head),
    }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # clients get killed
            super().handle()

    def do_GET(self):
        address = urlsplit(self.path)
        query = {key: values[0] for key, values in parse_qs(address.query).items()}
        request = Request(self.command, address.path, query, self._body())
        status, headers, body = self.server.hub.serve(request, self.headers["Authorization"] or "")
        request.status = status
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        kind = "application/octet-stream" if isinstance(body, bytes) else "application/json"
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_HEAD = do_POST = do_PUT = do_GET

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, *_):
        pass
