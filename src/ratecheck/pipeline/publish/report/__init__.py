"""The report: one HTML file that holds its articles, claims, figures, data and code."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from ratecheck.pipeline.plan.model import Plan
from ratecheck.pipeline.publish import ledger, summary
from ratecheck.pipeline.publish.page import NOT_EVIDENCE, outcome
from ratecheck.pipeline.publish.report import figures, rows, steps, text
from ratecheck.pipeline.publish.report.article import Article
from ratecheck.pipeline.publish.report.prose import Prose
from ratecheck.pipeline.publish.stored import Claim


def render(plan: Plan) -> str:
    jobs = plan.upstream(["report"])
    records = ledger.judged(plan, (), (job.id for job in jobs))
    articles = [Article(plan, name, records) for name in plan.studies]
    studies = [_study(plan, article, records) for article in articles]
    tally = summary.tally(plan.project, records.values())
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("ratecheck.pipeline.publish"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"typeset": partial(text.typeset, claims=records), "link": text.link}
    return pages.get_template("report.html").render(
        plan=plan,
        description=Prose("the-project").render(plan.project.description),
        studies=studies,
        claims=[claim for study in studies for claim in study["claims"]],
        tally=tally,
        choices={
            "study": {study["name"]: study["label"] for study in studies},
            "verdict": {verdict: verdict for verdict in summary.VERDICTS},
            "origin": {group: group for group in tally},
        },
        verdicts=summary.VERDICTS,
        not_evidence=NOT_EVIDENCE,
        versions=dict(sorted(item for job in jobs for item in job.recipe["libraries"].items())),
    )


def _study(plan: Plan, article: Article, records: dict[str, Claim]) -> dict[str, Any]:
    """A study's parts, with its figures and claims in the order in which the article shows them."""
    name, about = article.study, plan.studies[article.study].about
    listed = steps.of_study(plan, name)
    shown, claims = {}, []
    jobs = {figure: plan.jobs[f"figure/{name}/{figure}"] for figure in article.figures}
    with ThreadPoolExecutor(4) as pool:  # the report is a run's last job, so other cores are idle
        pngs = (Path(plan.outputs(job.id)[0]) for job in jobs.values())
        pictures = dict(zip(jobs, pool.map(figures.picture, pngs), strict=True))
    for number, (figure, job) in enumerate(jobs.items(), 1):
        own = [
            _claim(plan, records[id], article, listed)
            for id in plan.claims_shown_by(job)
            if id in records
        ]
        claims += own
        shown[figure] = {
            "id": job.id,
            "number": number,
            "caption": plan.steps[job.id].about,
            "alt": figures.alt_text(plan.steps[job.id], [claim["statement"] for claim in own]),
            "picture": pictures[figure],
            "table": figures.table(Path(plan.outputs(job.id)[-1])),
            "file_name": f"{name}-{figure}",
            "claims": own,
            "steps": steps.behind(plan, job, listed),
            "command": steps.command(plan, f"{plan.project.figures}/{job.name}.png"),
        }
    return {
        "name": name,
        **about,
        "label": " · ".join(filter(None, [about["title"], about["byline"]])),
        "article": article,
        "figures": shown,
        "claims": claims,
        "steps": list(listed.values()),
    }


def _claim(plan: Plan, record: Claim, article: Article, listed: dict[str, Any]) -> dict[str, Any]:
    id = record["id"]
    (group,) = summary.tally(plan.project, [record])
    return record | {
        "study": article.study,
        "group": group,
        "outcome": outcome(record),
        "reason": record.get("reason"),
        "rows": rows.of_claim(record),
        "figure": plan.figure_job(id).id,
        "mention": article.mentions.get(id),
        "steps": steps.behind(plan, plan.claim_job(id), listed),
        "command": steps.command(plan, id),
    }
