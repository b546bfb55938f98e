source "$(dirname "$0")/common.sh"

cat >net.csv <<'END'
A toy network
Cause;Finding;Weight;Prior;Leak
flu;fever;0,9;0,1;0
Flu;"cough, dry";0,5;;0,01
=cold;"cough, dry";0,5;0,2
=cold;sneezing;0,9;0,2;0,01
;rash;;;0
END
# Only flu brings fever. Then the odds of a cold are 0.25 x 0.7525 / 0.505, which is a probability of 0.271.
run net.csv -p FEVER 'cough, dry' --accuracy 0.002 -o ranks.csv
grep -q converged out
grep -qE '^  1.0000 \+- 0.0000  #{20}  flu$' out
grep -qE '^  0.27[0-2].* =cold$' out
grep -A 1 'check next' out | grep -q sneezing
grep -q "^\"'=cold\",0.27" ranks.csv
run net.csv -p fever --off =cold
grep -qE '^  0.0000 .* =cold$' out

refuses 'no finding is named "fevr"; the nearest are "fever"' net.csv -p fevr
refuses '"rash": finding 3 cannot be present' net.csv -p rash
refuses '"fever": finding 0 is both present and absent' net.csv -p fever -a fever
printf 'cause,finding,weight\nflu,fever,0.9\n' >bare.csv
refuses '"flu" has no prior' bare.csv -p fever
run bare.csv -p fever --prior 0.1 --leak 0.01
printf 'flu,fever,0.8\n' >>bare.csv
refuses 'line 3: the weight is 0.8, but an earlier line has 0.9' bare.csv
refuses 'must have a header' ranks.csv
