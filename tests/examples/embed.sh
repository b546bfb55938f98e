source "$(dirname "$0")/common.sh"

# Each line is about one of three things, in one of two sizes.
awk 'BEGIN { split("cat dog hen", old); split("kitten puppy chick", young); split("purr bark cluck", noise); split("milk bone seed", food)
             for (i = 0; i < 600; ++i) { j = i % 3 + 1; print (i % 2 ? "Small, " young[j] " new" : "Large " old[j] " grown"), noise[j], food[j] } }' >text.txt
run text.txt -d 4 --near CAT --analogy cat,kitten,dog -o saved.txt
grep -q 'as dog is to: puppy' out
[[ $(head -n 1 saved.txt) == '16 4' ]]
tail -n 2 out >expected
run saved.txt --saved --near CAT --analogy cat,kitten,dog
cmp out expected

refuses '"zebra" is not among the words' saved.txt --saved --near zebra
refuses 'text.txt: dimension is 100' text.txt
refuses 'no word that is used 999 times' text.txt --min-count 999
