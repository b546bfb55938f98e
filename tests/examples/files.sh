# What the programs read. $1 is their folder.
source "$(dirname "$0")/common.sh"
with() { program=$programs/$1; }
programs=$1

# Every program that reads a table has the same options.
for name in communities complete decompose diagnose dictionary hmm mixture outliers separate tones topics unmix; do
  with $name
  run --help
  for option in separator header no-header decimal columns ignore transpose encoding force; do grep -q -- "--$option " out; done
done

# One table, in several encodings, formats and directions.
with outliers
printf 'site,Größe,b,id\nx,1,20,7\ny,2,10,8\nz,6,60,9\nw,3,30,1\n' >table.csv
run table.csv --ignore id
grep -q '^Set aside column 1 ("site")' out
grep -q '^Mean: 3 30$' out
for encoding in WINDOWS-1252 UTF-16; do
  iconv -f UTF-8 -t $encoding table.csv >foreign.csv
  refuses "--encoding ${encoding/WINDOWS/windows}" foreign.csv
  run foreign.csv --encoding $encoding --columns b,Größe
  grep -q '^Mean: 30 3$' out
done
printf 'what,x,y,z,w\na,1,2,6,3\nb,20,10,60,30\n' >wide.csv
printf '%%%%MatrixMarket matrix array real general\n2 4\n1\n20\n2\n10\n6\n60\n3\n30\n' >wide.mtx
mkdir cells && gzip -c wide.mtx >cells/matrix.mtx.gz
printf 'E1\tCD4\tGene Expression\nE2\tCD4\tGene Expression\n' >cells/features.tsv
printf 'AA-1\nAC-1\nAG-1\nAT-1\n' >cells/barcodes.tsv
for arguments in 'wide.csv --transpose' 'wide.mtx --transpose' cells; do
  run $arguments
  grep -q '^Mean: 3 30$' out
done
grep -q '"CD4" "CD4_E2"' out
grep -q '^"AT-1"' outlier-results/rows.csv
printf 'n;m\n2.500;1\n500;2\n1.500;6\n' >thousands.csv
refuses 'set --decimal' thousands.csv
run thousands.csv --decimal ,
grep -q '^Mean: 1500 3$' out
printf '0,1\n0.5,2.5\n1.5,3.5\n1,0\n' >numbered.csv
refuses '--header or --no-header' numbered.csv
run numbered.csv --header
grep -q '^Mean: 1 2$' out

# A path of three edges.
with communities
for text in 'std::a std::b\nstd::b c\nc std::d\n' 'Friends\na b\nb c\nc d\n' '#a,#b\n#b,c\nc,#d\n' '%% sym\n%% 3 4 4\n1 2\n2 3\n3 4\n' '1.0 2\n2.0 3\n3.0 4\n' '%%%%MatrixMarket matrix coordinate pattern symmetric\n4 4 3\n2 1\n3 2\n4 3\n' \
  '9007199254740992 9007199254740993\n9007199254740993 1\n1 2\n'; do
  printf "$text" >path.txt
  run path.txt -k 1
  grep -q '^4 nodes, 3 edges' out
done
printf "a b {'weight': 2, 'kind': 'x, y'}\nb c {}\nc d {'weight': -3}\n" >path.txt
refuses 'line 3: the weight is -3' path.txt
printf '# made by hand\nAnn Lee E1 {}\nBo Ray E1 {}\n' >path.txt
refuses 'line 2: it has more than two names' path.txt
printf '1 2 1400000000\n2 3 1400000060\n3 4 1400000090\n' >timed.txt
refuses 'could hold times or values; pass --columns' timed.txt
run timed.txt -k 1 --columns 1,2
grep -q '^4 nodes, 3 edges' out

# Two users, and three items.
with complete
printf 'user_age,item_year,stars,item_id,user_id,tags\n' >ratings.csv
for user in 1 2; do for item in 1 2 3; do echo "30,1999,$item,$item,$user,a|b"; done; done >>ratings.csv
printf '%%%%MatrixMarket matrix coordinate real general\n2 3 6\n1 1 1\n1 2 2\n1 3 3\n2 1 1\n2 2 2\n2 3 3\n' >ratings.mtx
for file in ratings.csv ratings.mtx; do
  run $file --ridge 1
  grep -q '^6 ratings by 2 users of 3 items' out
done
run ratings.csv --ridge 1 --columns item_id,user_id,stars
grep -q '^6 ratings by 3 users of 2 items' out

printf 'who,book,stars\na,x,1\na,y,5\nb,x,2\nb,y,4\n' >books.csv
printf 'book,who\ny,a\n' >asked.csv
run books.csv --ridge 1 --columns who,book,stars --predict asked.csv
grep -q '^"a","y",' completed/predictions.csv
printf 'customer,item,rating,source\na,x,1,web\nb,y,2,app\n' >channel.csv
refuses 'does not say which columns' channel.csv

# Rows that are missing are gaps in time, and a column of text hides no dates.
with tones
awk 'BEGIN { print "re,im"; for (t = 0; t < 50; ++t) print (t % 20 == 3 ? "," : cos(t / 2) "," sin(t / 2)) }' >holes.csv
run holes.csv --complex -k 1
grep -Eq '^ +0.07957[0-9]* ' out
awk 'BEGIN { print "place,day,level"; for (t = 1; t < 31; ++t) if (t != 6) printf "A,2023-01-%02d,%s\n", t, t < 3 ? "NA" : cos(t / 2) }' >days.csv
run days.csv -k 2
grep -q 'from 2023-01-07 to 2023-01-30' out
grep -Eq '^ +0.07957[0-9]* ' out

with hmm
awk 'BEGIN { print ",sky"; for (t = 0; t < 40; ++t) print t "," (t % 3 ? "light rain" : "sun") }' >sky.csv
run sky.csv -k 2 --words
grep -q '^40 symbols of 2 kinds, in 1 sequence' out
cut -d , -f 2 sky.csv >column.csv
run column.csv -k 2
grep -q '^40 symbols of 2 kinds, in 1 sequence' out
sed '1s/^/day/' sky.csv >two.csv
refuses 'choose with --columns' two.csv -k 2
run two.csv -k 2 --columns sky
grep -q '^40 symbols of 2 kinds, in 1 sequence' out
awk 'BEGIN { print "return"; for (t = 0; t < 40; ++t) print sin(t) }' >reals.txt
refuses 'cannot take real numbers' reals.txt -k 2

with topics
awk 'BEGIN { print "id,year,text"; for (d = 0; d < 12; ++d) print "57030613367776051" d ",2015," (d % 2 ? "ant bee cat ant" : "elm fir oak fir") }' >texts.csv
run texts.csv -k 2
grep -q '^12 documents, 6 words, 48 tokens' out
cut -d , -f 3 texts.csv >column.csv
run column.csv -k 2
grep -q '^12 documents, 6 words, 48 tokens' out
printf '2 0:3e-05 1:7\n2 2:8 3:9\n2 0:6 1:8\n' >corpus.blei
printf 'ant\nbee\ncat\ndog\n' >corpus.blei.vocab
run corpus.blei -k 2 --show 2
grep -q ': dog cat$' out
run cells -k 1
grep -q '^4 documents, 2 words, 132 tokens' out

with tree
printf '>a_1\nACGTACGTAA\n>b=2\nACGTACGTAC\n>c\nACGTACGGAC\n' >three.fasta
run three.fasta
grep -q "'a_1':.*'b=2':" tree-results/tree.nwk

with dictionary
pgm() { LC_ALL=C awk "BEGIN { printf \"P5 # grey\n24 24 $1\n\"; for (y = 0; y < 24; ++y) for (x = 0; x < 24; ++x) printf \"%c\", $2 }"; }
pgm 255 '1 + (x * y) % 200' >plain.pgm
pgm 3 '(x == 5 ? 3 : 1)' >mask.pgm
run plain.pgm -k 8 --patch 4 --inpaint mask.pgm
grep -q 'covers 24 pixels' out

# Small files that would take all memory.
printf '2 0:1 9000000:1\n2 1:1 2:2\n' >far.ldac
printf '1 1 1 1\n9000000 2 2 2\n' >far.tns
head -c 70000000 /dev/zero | tr '\0' '\n' | gzip -1 >bomb.csv.gz
with topics
refuses 'far.ldac: its largest index is 9000001' far.ldac -k 2
with decompose
refuses 'far.tns: its largest index is 9000000' far.tns -k 1
with mixture
refuses 'bomb.csv.gz: unpacks to over 64 MiB' bomb.csv.gz
refuses 'line 1: it is longer than 128 MiB' <(head -c 135000000 /dev/zero | tr '\0' 1)
