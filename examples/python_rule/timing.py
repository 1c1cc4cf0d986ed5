from xevolver.api import Loop, Rewrite, Site, rule


@rule("timing report")
def report(loop: Loop, title: str, site: Site) -> Rewrite:
    """Print how long a loop takes, on standard error."""
    start, stop = site.fresh("start", "real"), site.fresh("finish", "real")
    source = "call cpu_time({start})\n{loop}\ncall cpu_time({stop})\nwrite (0, *) {title}, {stop} - {start}"
    return site.statements(source, loop=loop, start=start, stop=stop, title=site.string(title))
