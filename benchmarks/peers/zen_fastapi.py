"""zen-engine behind FastAPI. It checks no token and no facts, and records nothing."""

from typing import Any

import zen
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from benchmarks.engine_models import one_table

engine = zen.ZenEngine({"loader": {"type": "static", "content": {"model": one_table(100).zen}}})
application = FastAPI()


@application.post("/decide")
async def decide(request: Request) -> Any:
    return JSONResponse(engine.evaluate("model", await request.json())["result"])
