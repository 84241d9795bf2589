"""Put "Run this chapter" under each chapter's title, and the students' package into the site."""

import re
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from lib.publish.extension.reading.markup import TEMPLATES
from lib.publish.notebooks.package import FOLDER, Package
from lib.publish.read.course import Page

CHAPTER_LINKS = re.compile(r'<p class="chapter-links">(.*?)</p>', re.S)


class Running:
    """The ways to run the notebooks, in one run of Sphinx."""

    def __init__(self, app: Sphinx, package: Package) -> None:
        notebooks = package.edition.course.notebooks
        self.panels = {page.name: _panel(package, page) for page in notebooks}
        # The theme's own launch links are wrong for most hosts but GitHub.
        options = app.config.html_theme_options
        options.update(launch_buttons={}, repository_url="")
        if own := package.places.own:
            options.update(
                repository_url=own.url,
                repository_branch=own.branch,
                repository_provider="github" if own.host == "github.com" else "gitlab",
                path_to_docs=own.folder,
            )
        app.add_css_file("run.css", priority=900)
        app.add_js_file("run.js", loading_method="defer")
        app.connect("env-updated", self.outdated)
        app.connect("html-page-context", self.add_panel, priority=100)

    def outdated(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """The pages to write again, since their links have changed."""
        before = getattr(env, "course_panels", {})
        vars(env)["course_panels"] = self.panels
        return [name for name, panel in self.panels.items() if before.get(name) != panel]

    def add_panel(self, app: Sphinx, name: str, template: str, context: Any, doctree: Any) -> None:
        def with_panel(links: re.Match[str]) -> str:
            return f'<div class="chapter-links">{links[1]}{self.panels[name]}</div>'

        if name in self.panels:
            context["body"] = CHAPTER_LINKS.sub(with_panel, context["body"], count=1)


def _panel(package: Package, page: Page) -> str:
    return TEMPLATES.get_template("run-chapter.html").render(
        links=package.places.links(page),
        places=package.places,
        notebook=quote(page.url(f"_sources/{page.name}.ipynb")),
        archive=quote(page.url(f"{FOLDER}/{package.name}.zip")),
        wheel=quote(page.url(f"{FOLDER}/{package.wheel.file_name}")),
        file=page.file,
    )
