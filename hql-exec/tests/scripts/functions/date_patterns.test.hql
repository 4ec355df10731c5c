set hive.local.time.zone=America/Los_Angeles;
select date_format('2024-02-09 00:05:06.078', 'yyyy yy M MM MMM MMMM d E EEEE u D F G');
select date_format('2024-02-09 00:05:06.078', 'H k K h a m s S SSS'), date_format('2024-07-09', 'z Z X XXX'), date_format('2024-02-09', "h 'o''clock'");
-- Weeks start on Sunday, and YYYY is the year of the week.
select date_format('2024-12-29', 'YYYY w W'), date_format('2024-12-28', 'YYYY w W'), date_format('2022-01-01', 'YYYY w W'), date_format('2024-02-09', 'Q');
select from_unixtime(0), from_unixtime(1720000000, 'yyyyMMdd HH z'), from_unixtime(-1, 'ss');
select from_unixtime(0, 'Q');

select unix_timestamp('1970-01-01 00:00:00'), unix_timestamp(date '1970-01-02'), unix_timestamp(timestamp '1969-12-31 15:59:59.5'), unix_timestamp('1970-01-01');
select unix_timestamp('20240209', 'yyyyMMdd'), unix_timestamp('9 february 24 12:30 am', 'd MMM yy h:mm a'), unix_timestamp('2024 40', 'yyyy D');
select unix_timestamp('09/Feb/2024:10:00:00 +0100', 'dd/MMM/yyyy:HH:mm:ss Z'), unix_timestamp('2024-02-09T09:00:00Z', "yyyy-MM-dd'T'HH:mm:ssXXX"), unix_timestamp('2024-07-01 PST', 'yyyy-MM-dd z');
-- Fields roll over, and text after the pattern is ignored.
select from_unixtime(unix_timestamp('2023-14-30 25:00:00 and more'));
-- An hour that the clocks skip, and one that they repeat.
select unix_timestamp('2024-03-10 02:30:00'), unix_timestamp('2024-11-03 01:30:00');

select from_utc_timestamp('2024-07-01 12:00:00.5', 'Europe/Paris'), from_utc_timestamp('2024-07-01 12:00:00', 'GMT+5:30'), from_utc_timestamp('2024-07-01 12:00:00', 'nowhere');
select to_utc_timestamp('2024-01-01 12:00:00', 'PST'), to_utc_timestamp('2024-11-03 01:30:00', 'America/New_York');
select to_epoch_milli(timestamp '1970-01-01 00:00:01.5');
