-- One row, saying whether the ledger has a bill, typed charges or a usage export.
select exists (from sources where kind in ('bill', 'charges', 'provider_usage'))
