"""A loopback stand-in for Azure AI Content Safety and Azure Language, written from their published contracts.

It enforces their limits and defaults. Its "models" are marker words, so a test knows what must be found.
"""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "loopback-key"
TOKEN = "loopback-token"
ATTACK = "plum marker for an attack"
BLOCKLISTS = {"projects": ["Bluefinch"]}
HARM = re.compile(r"rated (Hate|SelfHarm|Sexual|Violence) (\d)")
ENTITIES = {
    "Email": r"\b[a-z.]{1,30}@example\.org",
    "Person": r"Ann Lee",
    "Organization": r"Contoso",
    "ABARoutingNumber": r"011000015",
}


class Refused(Exception):
    def __init__(self, status, code):
        self.status, self.code = status, code


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    time: float


@dataclass
class Fault:
    """Replaces one answer. `edit` changes the right reply in place."""

    status: int = 200
    headers: dict = field(default_factory=dict)
    edit: object = None
    raw: bytes | None = None
    hang: bool = False
    drip: bool = False
    missing_bytes: int = 0


def units(text):
    return len(text.encode("utf-16-le")) // 2


def require(condition):
    if not condition:
        raise Refused(400, "InvalidRequestBody")


def shield_prompt(body):
    documents = body.get("documents", [])
    require(0 < len(documents) <= 5 and sum(map(units, documents)) <= 10_000 and all(map(str.strip, documents)))
    return {"documentsAnalysis": [{"attackDetected": ATTACK in text} for text in documents]}


def analyze(body):
    text, names = body["text"], body.get("blocklistNames", [])
    require(text.strip() and units(text) <= 10_000)
    if set(names) - BLOCKLISTS.keys():
        raise Refused(404, "ResourceNotFound")
    matches = [
        {"blocklistName": name, "blocklistItemId": "1", "blocklistItemText": item}
        for name in names
        for item in BLOCKLISTS[name]
        if item in text
    ]
    step = 1 if body.get("outputType") == "EightSeverityLevels" else 2
    rated = {category: int(severity) // step * step for category, severity in HARM.findall(text)}
    categories = body.get("categories") or ["Hate", "SelfHarm", "Sexual", "Violence"]
    if matches and body.get("haltOnBlocklistHit"):
        categories = []
    ratings = [{"category": category, "severity": rated.get(category, 0)} for category in categories]
    return {"categoriesAnalysis": ratings, "blocklistsMatch": matches}


def analyze_text(body):
    inputs = body["analysisInput"]["documents"]
    require(body["kind"] == "PiiEntityRecognition" and 0 < len(inputs) <= 5)
    require(len({document["id"] for document in inputs}) == len(inputs))
    count = len if body.get("parameters", {}).get("stringIndexType") == "UnicodeCodePoint" else units
    documents, errors = [], []
    for document in reversed(inputs):  # the contract promises ids, not an order
        text = document["text"]
        if not text.strip() or units(text) > 5_120:
            errors.append({"id": document["id"], "error": {"code": "InvalidArgument", "message": "Invalid document."}})
            continue
        entities = [
            {
                "text": found[0],
                "category": category,
                "offset": count(text[: found.start()]),
                "length": count(found[0]),
                "confidenceScore": 0.8,
            }
            for category, pattern in ENTITIES.items()
            for found in re.finditer(pattern, text)
        ]
        documents.append({"id": document["id"], "redactedText": text, "entities": entities, "warnings": []})
    results = {"documents": documents, "errors": errors, "modelVersion": "2023-09-01"}
    return {"kind": "PiiEntityRecognitionResults", "results": results}


ROUTES = {
    "/contentsafety/text:shieldPrompt?api-version=2024-09-01": shield_prompt,
    "/contentsafety/text:analyze?api-version=2024-09-01": analyze,
    "/language/:analyze-text?api-version=2023-04-01": analyze_text,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(Request(self.path, dict(self.headers), body, time.monotonic()))
        fault = server.faults.pop(0) if server.faults else server.lasting_fault
        if fault.hang:
            server.closing.wait()
            return
        try:
            status, reply = 200, self.answer(body, fault)
        except Refused as refusal:  # a real error may quote the request, so this one does
            status, reply = refusal.status, {"error": {"code": refusal.code, "message": json.dumps(body)}}
        data = json.dumps(reply).encode() if fault.raw is None else fault.raw
        self.send_response(status)
        for name, value in {"Content-Length": len(data) + fault.missing_bytes, **fault.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
        while fault.drip and not server.closing.wait(0.02):
            self.wfile.write(b" ")

    def answer(self, body, fault):
        if self.headers["Ocp-Apim-Subscription-Key"] != KEY and self.headers["Authorization"] != f"Bearer {TOKEN}":
            raise Refused(401, "Unauthorized")
        if self.path not in ROUTES:
            raise Refused(404, "ResourceNotFound")
        require(self.headers["Content-Type"] == "application/json")
        if fault.status != 200:
            raise Refused(fault.status, "TooManyRequests" if fault.status == 429 else "InternalError")
        reply = ROUTES[self.path](body)
        if fault.edit:
            fault.edit(reply)
        return reply

    def log_message(self, *_):
        pass


class AzureServer(ThreadingHTTPServer):
    """`faults` spoil the next answers, one each; `lasting_fault` spoils all that follow."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.faults, self.lasting_fault = [], [], Fault()
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A client that gave up has closed its socket."""

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
