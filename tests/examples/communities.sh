source "$(dirname "$0")/common.sh"

# Two cliques and a bridge, with a repeat, a reversed edge and a self-loop.
awk 'BEGIN { print "# a comment"; print "source target"
             for (i = 0; i < 22; ++i) for (j = 0; j < i; ++j) if ((i < 12) == (j < 12)) print "n" i, "n" j
             print "n0 n21"; print "n1 n0"; print "n0 n1"; print "=alone =alone" }' >graph.txt
run graph.txt -o result
grep -q '^23 nodes, 112 edges' out
grep -q '^1 self-loops' out
grep -q '^1 repeated' out
grep -q '^1 edges were given in both' out
grep -q '^2 communities stand out' out
grep -q '^community 1, 10 nodes: "n21"' out
grep -q "^\"'=alone\",0$" result/nodes.csv
[[ -s result/adjacency.png ]]
run graph.txt -k 2 --mixed -o result
head -n 1 result/nodes.csv | grep -q bridgeness

printf 'id,source,target,year\n1,a,b,1999\n2,b,c,2000\n' >dated.csv
run dated.csv -k 1
grep -q '^3 nodes, 2 edges' out

printf 'a,b,1\nb,c,-1\n' >negative.csv
refuses 'line 2: the weight is -1' negative.csv
printf 'a,b\nb,c,d\nc,d\n' >ragged.csv
refuses 'line 2: the row has 3 cells' ragged.csv
refuses 'k is 30' graph.txt -k 30

# A triangle, as various programs save it.
for text in 'Friends, May 2024\nsource,target\na,b\nb,c\nc,a\n' 'target,source\na,b\nb,c\nc,a\n' 'from to weight\na b 1,5\nb c 2,5\nc a 0,5\n' \
  '"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n"3" "c" "a"\n' 'source,target,type\na,b,Undirected\nb,c,Undirected\nc,a,Undirected\n' \
  '1 2 {}\n2 3 {}\n3 1 {}\n' '1::2::5::978300760\n2::3::4::978300761\n3::1::3::978300762\n'; do
  printf "$text" >triangle.txt
  run triangle.txt -k 1
  grep -q '^3 nodes, 3 ' out
done

# With no header, these could be the names "a b 1" and "5".
printf 'a b 1,5\nb c 2,5\nc a 0,5\n' >triangle.txt
refuses 'set --separator' triangle.txt -k 1
run triangle.txt -k 1 --separator space
grep -q '^3 nodes, 3 weighted' out
