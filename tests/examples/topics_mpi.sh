source "$(dirname "$0")/common.sh"
launch=("${@:2}")
on_ranks() { "${launch[@]}" "$1" "$program" "${@:2}" --threads 1 >out 2>err; }

# Two themes, in one file and in shards of which one is empty. No two words or themes tie, or rounding would order them.
awk 'BEGIN { for (d = 0; d < 90; ++d) print 3, 3 * (d % 4 == 0) ":" 2 + d % 3, 3 * (d % 4 == 0) + 1 ":" 5 + d % 5, 3 * (d % 4 == 0) + 2 ":4" }' >all.ldac
printf 'ant\nbee\ncat\nelm\nfir\noak\n' >words.txt
head -n 1 all.ldac >a.ldac
: >b.ldac
tail -n 89 all.ldac >c.ldac
run all.ldac -k 2 --vocabulary words.txt -o alone
grep -F '%' out >expected

for ranks in 3 2; do
  for inputs in all.ldac 'a.ldac b.ldac c.ldac'; do
    on_ranks $ranks $inputs -k 2 --vocabulary words.txt -o model
    grep -F '%' out | cmp - expected
    [[ $(cat model/proportions.[0-9].csv | grep -c '^"document') == 90 ]]
  done
done

echo '2 0:1' >>c.ldac
if on_ranks 3 a.ldac b.ldac c.ldac -k 2; then false; fi
[[ $(grep -c '^topics: rank 2: c.ldac: line 90' err) == 1 ]]
