"""Every way in which a call ends without an answer. After any of them, do not act."""

from rulewright_client.replies import Approval, Json


class Error(Exception):
    """The root of this package's errors. Their text is fit to give to a model."""


class Unavailable(Error):
    """No usable reply came, retries included. The request may have taken effect: repeat it with this `key`."""

    def __init__(self, cause: str, key: str | None = None) -> None:
        super().__init__(cause)
        self.key = key


class Denied(Error):
    """The guard does not allow this call, for the reason in the text."""


class Pending(Error):
    """Nobody has decided yet. The approval stays open, so ask again later."""

    def __init__(self, approval: Approval) -> None:
        super().__init__(approval)
        self.approval = approval

    def __str__(self) -> str:
        return f"This still waits for a person's approval, at {self.approval.url}"


class Refused(Error):
    """The server's own refusal, with its HTTP `status`, its stable `code` and the whole `problem`."""

    def __init__(self, problem: Json) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status: int = problem["status"]
        self.code: str = problem["code"]

    def __str__(self) -> str:
        return str(self.problem["detail"])


class Invalid(Refused):
    """Bad values, or rules that failed on them."""

    @property
    def errors(self) -> list[Json]:
        """Each has a `detail`, and a JSON `pointer` to the value."""
        return list(self.problem.get("errors", []))

    def __str__(self) -> str:
        detail = super().__str__()
        more = [f"{each.get('pointer', '')}: {each['detail']}" for each in self.errors if each["detail"] not in detail]
        return "\n".join([detail, *more])


class Rejected(Refused):
    """A person said no."""

    @property
    def comment(self) -> str:
        return self.problem.get("comment") or ""

    def __str__(self) -> str:
        return super().__str__() + (f" Their comment: {self.comment}" if self.comment else "")


class Expired(Refused):
    """The approval ran out before it was given and collected."""


class Cancelled(Refused):
    """The request was withdrawn."""


class AlreadyRedeemed(Refused):
    """The outcome was handed out before, so whoever got it acts on it."""


_SETTLED = {"rejected": Rejected, "expired": Expired, "cancelled": Cancelled, "redeemed": AlreadyRedeemed}


def refusal(problem: Json) -> Refused:
    if problem["status"] == 409:
        return _SETTLED.get(problem["code"], Refused)(problem)
    return Invalid(problem) if problem["status"] == 422 else Refused(problem)
