#!/bin/sh
# Sums the second field over each run of lines that have the same first.
exec awk -F '\t' 'NR > 1 && $1 != key { print key "\t" sum; sum = 0 } { key = $1; sum += $2 } END { print key "\t" sum }'
