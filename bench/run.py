#!/usr/bin/python3
"""Times locklab beside its peers, and prints Markdown tables. Each figure is the best of three runs."""
import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PEERS = Path(__file__).parent / "peers"
REPEATS = 3


@dataclass
class Case:
    protocol: str
    clients: int
    nodes: int

    def __str__(self) -> str:
        return f"{self.protocol} ({self.clients}, {self.nodes})"

    def arguments(self) -> list[str]:
        work = "1s..90s" if self.protocol == "watchdog" else "1s..20s"
        world = f"clients={self.clients} servers.nodes={self.nodes} faults.pause.max=5s workload.work={work}"
        # The peers' clients start in the first minute.
        return ["--protocol", self.protocol, "--check", "mutual-exclusion", *settings(world + " workload.start=0s..60s")]


def settings(text: str) -> list[str]:
    return [word for setting in text.split() for word in ("--set", setting)]


def output_of(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)


def best(measure: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    return min((measure() for _ in range(REPEATS)), key=lambda figures: float(figures["seconds"]))


def locklab(build: Path, *words: object) -> dict[str, Any]:
    """The result, with its stats at the top level and its peak memory."""
    def once() -> dict[str, Any]:
        done = output_of("time", "-f", "%M", build / "locklab", *words, "--json")
        result = json.loads(done.stdout)
        return {**result, **result["stats"], "megabytes": int(done.stderr.split()[-1]) / 1024}
    return best(once)


def last_line_json(*command: object) -> dict[str, Any]:
    return best(lambda: dict(json.loads(output_of(*command).stdout.splitlines()[-1])))


def hard_wired(build: Path, mode: str, case: Case) -> dict[str, Any]:
    return last_line_json(build / "bench" / "hard_wired", mode, case.protocol, case.clients, case.nodes, 1, 5000)


def rate(figures: dict[str, Any], what: str) -> float:
    return float(figures[what] / figures["seconds"])


def row(*cells: object) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def search_beside_peers(build: Path) -> None:
    heading("search (clients, nodes)", "runs/s", "× SimPy", "events/s", "× hard_wired", "2 cores", "MB")
    for case in Case("watchdog", 3, 1), Case("redlock", 3, 5):
        one, two = (locklab(build, "search", *case.arguments(), "--runs", 1_000_000, "--jobs", n) for n in (1, 2))
        simpy = last_line_json(sys.executable, PEERS / "simpy_locks.py", case.protocol, "--runs", 30_000)
        limit = hard_wired(build, "simulate", case)
        row(case, f"{rate(one, 'runs'):,.0f}", f"{rate(one, 'runs') / rate(simpy, 'runs'):.1f}",
            f"{rate(one, 'events') / 1e6:.1f} M", f"{rate(one, 'events') / rate(limit, 'events'):.2f}",
            f"× {rate(two, 'runs') / rate(one, 'runs'):.2f}", f"{two['megabytes']:.0f}")


def search_elsewhere(build: Path) -> None:
    heading("search, 1 s on one core", "settings", "runs/s", "events/s", "MB")
    for protocol, text in [
        ("reentrant", "clients=10 workload.depth=3 workload.rounds=5 faults.crash.count=2"),
        ("fenced", "clients=50 workload.attempts=20 faults.lost_reply.count=3"),
        ("redlock", "clients=5 servers.nodes=9 faults.partition.max=10s faults.restart.persistence=always"),
        ("watchdog", "clients=2000 workload.keys=500 workload.work=1s..90s"),
    ]:
        result = locklab(build, "search", "--protocol", protocol, *settings(text), "--time", "1s", "--jobs", 1)
        row(protocol, f"`{text}`", f"{rate(result, 'runs'):,.0f}", f"{rate(result, 'events') / 1e6:.1f} M",
            f"{result['megabytes']:.0f}")


def spin(case: Case) -> dict[str, Any]:
    """At its coarsest tick, and without the time that it takes to compile."""
    def once() -> dict[str, Any]:
        line = output_of(PEERS / "spin_run.sh", case.protocol, f"N={case.clients}", f"M={case.nodes}", "TICK=1000")
        found = re.search(r": safe .* seconds=([\d.]+)", line.stdout)
        assert found, line
        return {"seconds": float(found[1])}
    return best(once)


def proof(build: Path, *words: object) -> dict[str, Any]:
    result = locklab(build, "verify", *words, "--no-probe")
    assert result["verdict"] == "safe", result
    return result


def verify_beside_peers(build: Path) -> None:
    heading("verify (clients, nodes)", "states", "seconds", "× Spin", "× hard_wired", "2 cores", "MB")
    for clients, nodes in (2, 5), (3, 3), (3, 5), (4, 3):
        case = Case("redlock", clients, nodes)
        one, two = (proof(build, *case.arguments(), "--jobs", jobs) for jobs in (1, 2))
        seconds = one["seconds"]
        # Spin takes more than a minute on the larger cases.
        over_spin = f"{spin(case)['seconds'] / seconds:.0f}" if clients * nodes <= 10 else ""
        over_limit = f"{hard_wired(build, 'verify', case)['seconds'] / seconds:.1f}"
        row(case, f"{one['states']:,}", f"{seconds:.3f}", over_spin, over_limit, f"× {seconds / two['seconds']:.2f}",
            f"{one['megabytes']:.0f}")


def verify_elsewhere(build: Path) -> None:
    heading("on one core, with the probe", "states", "seconds")
    polling = settings("workload.attempts=unlimited workload.retry=100ms")
    questions: list[tuple[str, list[object]]] = [
        (f"verify {case}", ["verify", *case.arguments()])
        for case in (Case(protocol, clients, 1) for protocol in ("lua-release", "watchdog") for clients in (3, 4))]
    questions += [
        ("verify lua-release (3, 1), polling every 100 ms", ["verify", *Case("lua-release", 3, 1).arguments(), *polling]),
        ("verify watchdog (3, 1), polling every 100 ms", ["verify", *Case("watchdog", 3, 1).arguments(), *polling]),
        ("verify redlock (3, 5), four properties, any start",
         ["verify", "--protocol", "redlock", *settings("clients=3 faults.pause.max=5s")]),
        ("margin of redlock (2, 5)", ["margin", *Case("redlock", 2, 5).arguments(), "--vary", "faults.pause.max"]),
    ]
    for name, words in questions:
        result = locklab(build, *words, "--jobs", 1)
        assert result["verdict"] != "inconclusive", result
        row(name, f"{result['states']:,}", f"{result['seconds']:.3f}")


def lua_beside_built_in(build: Path) -> None:
    heading("Lua twin over built-in (clients, nodes)", "search time", "margin time", "with `alike`")
    with tempfile.TemporaryDirectory() as folder:
        for case in Case("lua-release", 3, 1), Case("watchdog", 3, 1), Case("redlock", 2, 5), Case("redlock", 3, 3):
            twin, alike = (Path(folder) / f"{case.protocol}{case.nodes}{kind}.lua" for kind in ("", "-alike"))
            output_of(build / "locklab", "new", twin, "--from", case.protocol)
            alike.write_text(twin.read_text().replace("  params =", "  alike = true,\n  params ="))
            world = [*case.arguments()[2:], "--jobs", 1]
            searches = [locklab(build, "search", "--protocol", lock, *world, "--runs", 300_000)
                        for lock in (case.protocol, twin)]
            margins = [locklab(build, "margin", "--protocol", lock, *world, "--vary", "faults.pause.max", "--no-probe")
                       for lock in (case.protocol, twin, alike)]
            assert len({margin["safe"] for margin in margins}) == 1, margins
            row(case, *(f"× {figures['seconds'] / first['seconds']:.1f}"
                        for first, *others in (searches, margins) for figures in others))


def lua_with_clocks(build: Path) -> None:
    heading("search of a Lua lock that reads times, on one core", "runs/s", "events/s", "MB")
    for name in "timestamp-del-race-fixed", "redisson-failover-fixed", "queue-jumping-fixed":
        result = locklab(build, "search", name, "--time", "1s", "--jobs", 1)
        row(f"`{name}`", f"{rate(result, 'runs'):,.0f}", f"{rate(result, 'events') / 1e6:.2f} M",
            f"{result['megabytes']:.0f}")


def interfaces(build: Path) -> None:
    heading("seconds for one lock, on one core", "settings", "built in", "Lua", "C++")
    with tempfile.TemporaryDirectory() as folder:
        twin = Path(folder) / "twin.lua"
        output_of(build / "locklab", "new", twin)
        for mode, text in [
            ("search", "params.ttl=7s workload.work=10ms..4s faults.pause.max=1s"),
            ("search", "clients=50 workload.attempts=5 faults.crash.count=2 faults.lost_reply.count=2"),
            ("search", "clients=5 workload.rounds=40 faults.partition.max=3s faults.clock_drift.max=1%"),
            ("verify", "params.ttl=2min workload.work=1s..100s faults.pause.max=9s faults.crash.count=1"),
            ("verify", "clients=3 workload.attempts=2 faults.lost_reply.count=1 faults.pause.max=4s"),
        ]:
            options = ["--runs", 20_000] if mode == "search" else ["--no-probe"]
            runs = [locklab(build, mode, "--protocol", lock, *settings(text), *options, "--jobs", 1)
                    for lock in ("lua-release", twin)]
            own = [build / "bench" / "own_lock", mode, *text.split()]
            runs.append(best(lambda: dict(json.loads(output_of(*own).stdout)["stats"])))
            name = "search, 20,000 runs" if mode == "search" else mode
            row(name, f"`{text}`", *(f"{run['seconds']:.3f}" for run in runs))


def servers(build: Path) -> None:
    heading("on one core", "search, 2 clients, runs/s", "50 clients, events/s", "verify, 2 clients", "3 clients", "margin")
    mixed = settings("faults.pause.max=3s faults.lost_reply.count=1 faults.crash.count=1")
    for protocol in "watchdog", "sql-table", "sql-for-update", "zookeeper", "etcd":
        lock = ["--protocol", protocol, "--jobs", 1]
        few, many = (locklab(build, "search", *lock, *mixed, *settings(f"clients={clients}"), "--time", "500ms")
                     for clients in (2, 50))
        safety = [*lock, "--check", "mutual-exclusion"]
        proofs = [proof(build, *safety, *settings(f"clients={clients} faults.pause.max=3s")) for clients in (2, 3)]
        proofs.append(locklab(build, "margin", *safety, "--vary", "faults.pause.max", "--no-probe"))
        row(protocol, f"{rate(few, 'runs'):,.0f}", f"{rate(many, 'events') / 1e6:.1f} M",
            *(f"{one['seconds']:.2f} s" for one in proofs))


def loads(build: Path) -> None:
    heading("`load crowd`", "events/s", "MB", "time over that of 1,000 clients")
    for protocol, text in [("lua-release", ""), ("lua-release", "workload.keys=30 workload.rounds=2"), ("redlock", ""),
                           ("sql-table", ""), ("sql-for-update", ""), ("zookeeper", ""), ("etcd", ""),
                           ("redisson", "workload.rounds=2")]:
        words = ["load", "crowd", "--protocol", protocol, *settings(text), "--runs", 1]
        tenth = settings(f"clients=1000 workload.keys={3 if 'keys' in text else 10}")
        large, small = locklab(build, *words), locklab(build, *words, *tenth)
        row(protocol + (f", `{text}`" if text else ""), f"{rate(large, 'events') / 1e6:.2f} M", f"{large['megabytes']:.0f}",
            f"× {large['seconds'] / small['seconds']:.0f}")


def long_traces(build: Path) -> None:
    heading("a trace of", "MB in JSON", "search and shrink", "replay", "report in HTML")
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "trace.json"
        for hours in 2, 20:
            story = f'clients=[{{"start":"0s","work":"{hours}h"}},{{"start":"{hours * 60 - 1}min"}}]'
            world = settings(f"{story} faults.pause.at={hours * 60 - 2}min faults.pause.max=90s faults.pause.on=A")
            world += ["--protocol", "watchdog", "--check", "mutual-exclusion"]
            found = seconds_of(build, "search", *world, "--out", trace)
            row(f"{len(json.loads(trace.read_text())['steps']):,} steps", f"{trace.stat().st_size / 1e6:.1f}",
                *(f"{seconds:.2f} s" for seconds in (found, seconds_of(build, "replay", trace),
                                                     seconds_of(build, "report", trace, "--out", f"{folder}/page.html"))))


def seconds_of(build: Path, *words: object) -> float:
    def once() -> dict[str, Any]:
        began = time.perf_counter()
        done = output_of(build / "locklab", *words)
        assert done.returncode in (0, 1), done
        return {"seconds": time.perf_counter() - began}
    return float(best(once)["seconds"])


def whole_commands(build: Path) -> None:
    heading("from start to exit, on all cores", "seconds")
    scenarios = [entry["name"] for entry in json.loads(output_of(build / "locklab", "list", "--json").stdout)["scenarios"]]
    row("`replay NAME --live`, the slowest bundled scenario",
        f"{max(seconds_of(build, 'replay', name, '--live') for name in scenarios):.2f}")
    lessons = range(1, len(output_of(build / "locklab", "learn").stdout.splitlines()))
    row("`learn NAME`, the slowest lesson", f"{max(seconds_of(build, 'learn', number) for number in lessons):.2f}")
    with tempfile.TemporaryDirectory() as folder:
        for words in ("search", "search late-del --out report.html", "matrix --out matrix.html", "learn --out site",
                      "demo", "list", "load flash-sale", "which"):
            row(f"`{words}`", f"{seconds_of(build, *words.replace('--out ', f'--out={folder}/').split()):.2f}")


TABLES = {"search": [search_beside_peers, search_elsewhere], "verify": [verify_beside_peers, verify_elsewhere],
          "lua": [lua_beside_built_in, lua_with_clocks], "interfaces": [interfaces], "servers": [servers], "load": [loads],
          "traces": [long_traces], "commands": [whole_commands]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--only", choices=TABLES)
    options = parser.parse_args()
    for name in [options.only] if options.only else TABLES:
        for table in TABLES[name]:
            table(options.build)


if __name__ == "__main__":
    main()
