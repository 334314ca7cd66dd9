"""Times `auditor import` of a made-up FOCUS file against DuckDB copying the same CSV into a table.

python bench/focus.py [ROWS]
"""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

RUNS = 10_000

# Row n costs n % 100,000 hundred-millionths. Nine rows in ten name a run, and one in ten also holds an address.
_ROWS = """
select
    (n % 100000) * 0.00000001 as BilledCost,
    '111122223333' as BillingAccountId, 'Made-up Lab' as BillingAccountName, 'USD' as BillingCurrency,
    '2026-10-01T00:00:00Z' as BillingPeriodStart, '2026-11-01T00:00:00Z' as BillingPeriodEnd,
    'Usage' as ChargeCategory, null as ChargeClass,
    '$0.526 per On Demand Linux type-' || n % 300 || ' Instance Hour, in US East' as ChargeDescription,
    'Usage-Based' as ChargeFrequency,
    strftime(hour, '%Y-%m-%dT%H:%M:%SZ') as ChargePeriodStart,
    strftime(hour + interval 1 hour, '%Y-%m-%dT%H:%M:%SZ') as ChargePeriodEnd,
    (n % 1000) * 0.001 as ConsumedQuantity, 'Hours' as ConsumedUnit,
    BilledCost as ContractedCost, BilledCost as EffectiveCost, BilledCost as ListCost,
    'Amazon Web Services, Inc.' as InvoiceIssuerName,
    ConsumedQuantity as PricingQuantity, 'Hours' as PricingUnit,
    'AWS' as ProviderName, 'Amazon Web Services, Inc.' as PublisherName, 'us-east-1' as RegionId,
    'i-0' || left(md5((n % 200000)::varchar), 16) as ResourceId,
    'Compute' as ServiceCategory, 'Amazon Elastic Compute Cloud' as ServiceName,
    upper(left(md5((n % 300)::varchar), 16)) as SkuId, (444455550000 + n % 20)::varchar as SubAccountId,
    case
        when n % 10 = 0 then null
        when n % 10 = 1 then '{{"run_id": "run-' || n % {runs} || '", "owner": "someone@example.com"}}'
        else '{{"run_id": "run-' || n % {runs} || '", "team": "team-' || n % 8 || '"}}'
    end as Tags
from (select range as n, timestamp '2026-10-01' + to_hours(range * 744 // {rows}) as hour from range({rows}))
"""
_COPY = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute('create table t as from read_csv(?)', [sys.argv[2]])"


@dataclass(frozen=True)
class Measured:
    rows: int
    import_seconds: float
    copy_seconds: float
    peak_mib: int

    @property
    def ratio(self) -> float:
        return self.import_seconds / self.copy_seconds


def _timed(folder: Path, *arguments: str) -> tuple[float, int]:
    """Seconds and peak MiB of a Python process."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, f"{arguments} exited with {process.returncode}"
    return time.perf_counter() - started, usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)


def _check(ledger: Path, rows: int) -> None:
    with duckdb.connect(ledger, read_only=True) as db:
        [found] = db.execute(
            f"""
            select count(*), sum(amount), count(tags), count(*) filter (contains(tags, '@')),
                count(*) filter (
                    amount <> ((line - 2) % 100000) * 0.00000001 or (tags ->> 'run_id') <> 'run-' || (line - 2) % {RUNS}
                )
            from bill_lines
            """
        ).fetchall()
    total = Decimal(sum(n % 100_000 for n in range(rows))).scaleb(-8)
    truth = (rows, total, rows - len(range(0, rows, 10)), 0, 0)
    assert found == truth, f"rows, total, tagged rows, addresses and misplaced rows are {found}, not {truth}"


def measure(rows: int = 5_000_000) -> Measured:
    with TemporaryDirectory(prefix="auditor-bench-") as name:
        folder = Path(name)
        # In a process of its own, since a child's peak memory starts from its parent's.
        make = f"copy ({_ROWS.format(rows=rows, runs=RUNS)}) to 'focus.csv'"
        _timed(folder, "-c", "import duckdb, sys; duckdb.execute(sys.argv[1])", make)
        copy_seconds, _ = _timed(folder, "-c", _COPY, "copy.duckdb", "focus.csv")
        import_seconds, peak_mib = _timed(folder, "-m", "auditor", "import", "focus.csv", "--ledger", "ledger.duckdb")
        _check(folder / "ledger.duckdb", rows)
    return Measured(rows, import_seconds, copy_seconds, peak_mib)


if __name__ == "__main__":
    result = measure(*(int(size) for size in sys.argv[1:2]))
    print(
        f"{result.rows:,} FOCUS rows: import {result.import_seconds:.1f} s, DuckDB's copy {result.copy_seconds:.1f} s, "
        f"ratio {result.ratio:.2f} (target 2), peak {result.peak_mib:,} MiB (target 2,048)"
    )
