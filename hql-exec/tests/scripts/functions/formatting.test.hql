select printf('%d|%5d|%-5d|%05d|%+d|%,d|%(d|% d|', 1, 2, 3, -4, 5, 1234567, -7, 8);
select printf('%x %X %#x %o %#o %08x %x', 255, 255, 255, 8, 8, 255, -1Y);
-- Java rounds the digits that it would print, and a half goes up.
select printf('%f %.2f %.0f %.0f %,.1f %010.2f %.3f', 1.5D, 1.005D, 0.5D, 2.5D, 1234567.25D, -3.14159D, 0.0D);
select printf('%e %.1E %.0e %e %.2e', 12345.678D, 0.00012D, 9.5D, 0.0D, 9.999D);
select printf('%g %g %g %.3g %g %a %.2a', 2300.41D, 0.00001234D, 1234567.0D, 99.96D, 0.0D, 256.125D, 1.999D);
select printf('%f %5.1f %(f', cast('NaN' as double), cast('Infinity' as double), cast('-Infinity' as double));
select printf('%s|%6s|%-6s|%.2s|%S|%s|%s', 'a', 'ñ', 'c', 'ñde', 'f', null, 1.50);
select printf('%b %b %c %h %h 100%%', false, 'x', 65, 50, 'ab'), printf('%2$s %1$s %<s', 'a', 'b'), printf(null);
select printf('%d', 'a');
select printf('%s %s', 'a');
select printf('%q', 1);
select printf(1);

-- A true tie goes to the even digit; 0.15 and 0.45 only look like ties.
select format_number(1234567.891, 2), format_number(2.5, 0), format_number(3.5, 0), format_number(0.15D, 1), format_number(0.45D, 1), format_number(0.125D, 2);
select format_number(1234, 1), format_number(-0.001D, 2), format_number(9223372036854775807, 0), format_number(999.996, 2), format_number(null, 1), format_number(1, null);
select format_number(1234.5, '$#,##0.00;(#)'), format_number(-1234.5, '$#,##0.00;(#)'), format_number(0.256, '#.#%'), format_number(12345, '0.00E0');
select format_number(0.5, '#.##'), format_number(0.5, '#.00'), format_number(0, '#'), format_number(7, '000'), format_number(-7, '\'#\'0 kg');
select format_number(1.5, -1);
select format_number('1.5', 1);
select format_number(1.5, 1.5);

select trunc(1234.567D, 2), trunc(-1234.567D), trunc(1299, -2), trunc(1234.567, 1), trunc(1234.567, -2);
