# What the programs may write over. $1 is their folder.
source "$(dirname "$0")/common.sh"
with() { program=$programs/$1; }
programs=$1

with diagnose
printf 'cause,finding,weight,prior,leak\nflu,fever,0.8,0.1,0.01\n' | tee net.csv >copy.csv
ln -s net.csv alias.csv
refuses 'net.csv: is an input' net.csv -p fever -o net.csv
refuses 'alias.csv: is an input' net.csv -p fever -o alias.csv
refuses 'copy.csv: would be replaced' net.csv -p fever -o copy.csv
cmp net.csv copy.csv
run net.csv -p fever -o copy.csv --force
grep -q '^"flu",0.' copy.csv

# Through a link, a pipe and the standard output, and with the mode kept.
mkdir store && ln -s store/ranks.csv link.csv
run net.csv -p fever -o link.csv
chmod 600 store/ranks.csv
run net.csv -a fever -o link.csv
[[ -L link.csv && $(stat -c %a store/ranks.csv) == 600 ]]
grep -q '^"flu",0.0' store/ranks.csv
mkfifo pipe
cat pipe >piped &
run net.csv -p fever -o pipe
wait
[[ -p pipe ]]
cmp piped copy.csv
run net.csv -p fever -o /dev/stdout
grep -q '^"flu",0.' out

# A rerun replaces its own results and removes stale ones, but not what a user has edited or added.
with outliers
printf 'a,b\n1,2\n2,1\n3,5\n4,3\n2,2\n1,4\n' >table.csv
run table.csv --covariance -o result
echo mine >result/notes.txt
run table.csv -o result
[[ -s result/notes.txt && -s result/mean.csv && ! -e result/covariance.csv && ! -e result/covariance.npy ]]
refuses 'result/rows.csv: is an input' result/rows.csv -o result
echo '9,9' >>result/mean.csv
refuses 'result/mean.csv: would be replaced' table.csv -o result
with mixture
refuses 'result/rows.csv: would be replaced' table.csv -k 1 -o result

# A bad place is found before the fit.
refuses 'table.csv: is not a folder' table.csv -k 1 -o table.csv/inside
if grep -q Fitted out; then false; fi
mkdir -p blocked/rows.csv
refuses 'is a folder' table.csv -k 1 -o blocked
if grep -q Fitted out; then false; fi

# A model with no list of results, as the library saves it, may be replaced. A data set's own vocabulary may not.
with topics
printf '2 0:9 1:7\n2 2:8 3:9\n2 0:6 1:8\n' >counts.ldac
run counts.ldac -k 2 -o model
rm model/.latent-results
run counts.ldac --warm-start model -o model
echo ant >vocabulary.txt
refuses 'vocabulary.txt: would be replaced' counts.ldac -k 2 -o .

# The last result is a pipe that nobody reads, so the others are still temporary files when the signal comes.
with mixture
mkdir stopped && mkfifo stopped/mixture.svg
set -m
"$program" table.csv -k 1 -o stopped >out 2>err &
until [[ $(ls stopped | grep -c '\.part$') == 6 ]] || ! kill -0 $!; do sleep 0.02; done
kill -INT $!
status=0
wait $! || status=$?
[[ $status == 130 && $(ls -A stopped) == mixture.svg ]]
