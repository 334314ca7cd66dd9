-- One row per foreign currency and day that has a rate. The policy wins. The ECB has no rates for weekends and
-- holidays, so its last rate of the past week stands in.
insert into fx by name
with foreign_days as (select distinct currency, first_day as day from all_cells where currency <> 'USD'),

ecb as (
    select day, currency, per_eur from exchange_rates
    union all
    select distinct day, 'EUR', 1 from exchange_rates
)

select
    currency, day, unnest(arg_min({'usd_part': usd_part, 'usd_whole': usd_whole, 'fx_day': fx_day}, (rank, age, tie)))
from (
    select
        foreign_days.*, 1 as rank, day - first_day as age, number::hugeint as tie, null::date as fx_day,
        scaled(coalesce(usd, '1')) as usd_part, scaled(coalesce(per_usd, '1')) as usd_whole
    from foreign_days join rules using (currency)
    where day between first_day and last_day
    union all
    select foreign_days.*, 2, foreign_days.day - ecb.day, scaled(ecb.per_eur + dollar.per_eur), ecb.day,
        scaled(dollar.per_eur), scaled(ecb.per_eur)
    from foreign_days
    join ecb on ecb.currency = foreign_days.currency and foreign_days.day - ecb.day between 0 and 7
    join ecb as dollar on dollar.currency = 'USD' and dollar.day = ecb.day
)
group by currency, day
