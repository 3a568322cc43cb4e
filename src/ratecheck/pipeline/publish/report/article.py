"""A study's article, with the results that it quotes filled in and linked to their claims."""

import ast
import re
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from ratecheck.pipeline.errors import UserError, unknown
from ratecheck.pipeline.plan.model import Plan
from ratecheck.pipeline.publish.comparison import tests
from ratecheck.pipeline.publish.page import outcome
from ratecheck.pipeline.publish.report.prose import Heading, Prose
from ratecheck.pipeline.publish.stored import Claim
from ratecheck.stats import wording

_ARGUMENTS = {
    "value": ("claim", "check"),
    "measured": ("claim", "check"),
    "predicted": ("claim", "check"),
    "verdict": ("claim",),
    "setting": ("step", "setting"),
    "figure": ("figure",),
}
# Whatever starts like a call is taken for one, so that a slip is reported. "n << p" is not.
_CALL = re.compile(
    rf"<<\s*(?=(?:{'|'.join(_ARGUMENTS)})\s*\(|\w+\s*\(\s*[\"'“])"
    r"(?P<function>\w+)(?:\s*(?P<arguments>\((?:(?!<<).)*?\))\s*>>)?",
    re.DOTALL,
)
# While Markdown is read, a quote's number between two characters of private use stands in for it.
_STAND_IN = re.compile("\ue000(\\d+)\ue001")
_FIGURE = re.compile("<p>\ue002(\\w+)</p>")


class Quote(NamedTuple):
    text: str
    html: Markup


class Article:
    def __init__(self, plan: Plan, study: str, claims: dict[str, Claim]) -> None:
        self.study, self._plan, self._claims = study, plan, claims
        self.figures: list[str] = []  # in reading order; those that it does not place come last
        self.mentions: dict[str, str] = {}  # claim -> the anchor of the first quote from it
        self._quotes: list[Quote] = []
        self._place = ""

        prose = Prose(study, self._as_text)
        marked = prose.render(_CALL.sub(self._stand_in, plan.studies[study].article))
        html = _STAND_IN.sub(lambda found: self._quotes[int(found[1])].html, marked)
        unplaced = [name for name in self._figure_names() if name not in self.figures]
        self.figures += unplaced
        # Prose is Markup, and a figure is its name.
        self.parts: list[str] = [
            piece if position % 2 else Markup(piece)
            for position, piece in enumerate(_FIGURE.split(html))
        ] + unplaced
        self.headings = [
            Heading(anchor, Markup(_STAND_IN.sub(lambda found: escape(self._as_text(found[0])), h)))
            for anchor, h in prose.headings
        ]

    def _as_text(self, text: str) -> str:
        return _STAND_IN.sub(lambda found: self._quotes[int(found[1])].text, text)

    def _stand_in(self, call: re.Match[str]) -> str:
        line = call.string.count("\n", 0, call.start()) + 1
        self._place = f"the article of {self.study}, line {line}"
        function, arguments = call["function"], self._arguments(call)
        if function == "figure":
            if call.string.split("\n")[line - 1].strip() != call[0]:
                raise UserError(f"{self._place}: a figure must be alone on its line")
            return f"\n\n\ue002{self._figure(*arguments)}\n\n"
        if function == "setting":
            text = self._setting(*arguments)
            self._quotes.append(Quote(text, escape(text)))
        else:
            self._quotes.append(self._result(function, *arguments))
        return f"\ue000{len(self._quotes) - 1}\ue001"

    def _arguments(self, call: re.Match[str]) -> list[str]:
        if (function := call["function"]) not in _ARGUMENTS:
            raise unknown("function", function, _ARGUMENTS, self._place)
        try:
            found = ast.literal_eval(f"[{(call['arguments'] or '()')[1:-1]}]")
        except SyntaxError, ValueError:
            found = []
        if [type(each) for each in found] != [str] * len(_ARGUMENTS[function]):
            usage = ", ".join(f'"{name}"' for name in _ARGUMENTS[function])
            raise UserError(f"{self._place}: write it as << {function}({usage}) >>")
        return list(found)

    def _figure_names(self, optional: bool = False) -> list[str]:
        jobs = self._plan.studies[self.study].jobs
        figures = (job for job in jobs if job.stage == "figure" and job.optional == optional)
        return [job.name.partition("/")[2] for job in figures]

    def _figure(self, name: str) -> str:
        if name in self._figure_names(optional=True):
            raise UserError(f"{self._place}: the figure {name} is optional, so the report lacks it")
        if name not in self._figure_names():
            raise unknown("figure", name, self._figure_names(), self._place)
        if name in self.figures:
            raise UserError(f"{self._place}: the figure {name} is placed a second time")
        self.figures.append(name)
        return name

    def _setting(self, step: str, name: str) -> str:
        settings: dict[str, dict[str, Any]] = {}
        for each in self._plan.studies[self.study].steps.values():
            settings[each.name] = each.settings | settings.get(each.name, {})
        if step not in settings:
            raise unknown("step", step, settings, self._place)
        if name not in settings[step]:
            raise unknown(f"setting of {step},", name, settings[step], self._place)
        return _in_words(settings[step][name])

    def _result(self, function: str, name: str, check: str = "") -> Quote:
        claim = self._claim(name)
        if function == "verdict":
            text, style = outcome(claim), f"quote {claim['verdict'].replace(' ', '-')}"
        else:
            text, style = self._number(function, claim, check), "quote"
        anchor = Markup()
        if claim["id"] not in self.mentions:
            self.mentions[claim["id"]] = f"{claim['id']}:quoted"
            anchor = Markup(' id="{}"').format(self.mentions[claim["id"]])
        link = Markup('<a class="{}"{} href="#{}">{}</a>')
        return Quote(text, link.format(style, anchor, claim["id"], text))

    def _claim(self, name: str) -> Claim:
        id, own = f"{self.study}.{name}", self._plan.studies[self.study].claims
        if id not in own:
            raise unknown("claim", name, (each.partition(".")[2] for each in own), self._place)
        if id not in self._claims:
            raise UserError(f"{self._place}: the claim {name} is optional, so the report lacks it")
        return self._claims[id]

    def _number(self, function: str, claim: Claim, name: str) -> str:
        checks = {test["name"]: test for _, test in tests(claim)}
        if name not in checks:
            raise unknown(f"check of {claim['id']},", name, checks, self._place)
        if function == "measured":
            return wording.measured(checks[name])
        if function == "predicted" and checks[name]["predicted"] is None:
            raise UserError(f"{self._place}: the region of {name!r} has no predicted value")
        return wording.number(checks[name]["estimate" if function == "value" else "predicted"])


def _in_words(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(
            f"({_in_words(each)})" if isinstance(each, list) else _in_words(each) for each in value
        )
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    return wording.number(value, 4) if isinstance(value, int | float) else str(value)
