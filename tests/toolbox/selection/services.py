"""Both hosted protocols on loopback. What comes in and goes out is checked by the types of their own packages."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from openai.types.decision import Decision
from openai.types.decision_create_params import DecisionCreateParams, QuestionQuestionParamChoice
from pydantic import TypeAdapter
from typesafe_sdk._schemas.models import SystemOneRequest, SystemOneResponse


def shares(names, favourite):
    favourite = favourite if favourite in names else names[0]
    return favourite, {name: 0.7 if name == favourite else 0.3 / (len(names) - 1) for name in names}


def decisions(body, service):
    [question] = TypeAdapter(DecisionCreateParams).validate_python(body)["questions"]
    service.offered = [
        each["value"] for each in TypeAdapter(QuestionQuestionParamChoice).validate_python(question)["choices"]
    ]
    choice, spread = shares(service.offered, service.favourite)
    listed = [{"value": name, "probability": share} for name, share in spread.items()]
    answer = {"type": "choice", "choice": choice, "confidence": 0.1, "probabilities": listed}
    usage = {
        "input_tokens": 1,
        "input_tokens_details": {"cache_write_tokens": 0, "cached_tokens": 0},
        "output_tokens": 0,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": 1,
    }
    answers = [{"type": "refusal"} if service.declines else answer]
    return Decision.model_validate({"model": body["model"], "answers": answers, "usage": usage})


def system_one(body, service):
    [(name, question)] = SystemOneRequest.model_validate(body).questions.items()
    service.offered = list(question.root.criteria)
    choice, spread = shares(service.offered, service.favourite)
    answers = {name: {"type": "choice", "choice": choice, "confidence": 0.1, "probabilities": spread}}
    usage = {"input_tokens": 1, "output_tokens": 0}
    return SystemOneResponse.model_validate({"model": body["model"], "answers": answers, "usage": usage})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        service, text = self.server, self.rfile.read(int(self.headers["Content-Length"])).decode()
        service.calls.append((self.headers["Authorization"], text))
        if service.hangs:
            service.closing.wait(30)
            return
        answer = {"/v1/decisions": decisions, "/v1/systemone": system_one}[self.path](json.loads(text), service)
        status, body = (200, answer.model_dump_json()) if 2 <= len(service.offered) <= 255 else (422, "{}")
        status, body = service.instead or (status, body)
        self.send_response(status)
        self.send_header("Retry-After", "7")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Service(ThreadingHTTPServer):
    favourite, declines, hangs, instead = "get_invoice", False, False, None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.calls, self.closing = f"http://127.0.0.1:{self.server_port}", [], threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
