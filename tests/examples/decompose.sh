source "$(dirname "$0")/common.sh"

# Two components on disjoint blocks, with weights 3 sqrt(8) and 2.
{
  for i in 1 2; do for j in 1 2; do for k in 1 2; do echo "$i $j $k 3"; done; done; done
  echo '3 3 3 2'
} >blocks.tns
run blocks.tns -o result
grep -q 'Taking rank 2' out
grep -q converged out
grep -q 'component 0: weight 8.48528' out
grep -q 'component 1: weight 2$' out
[[ $(grep -c "class='bars'" result/factors.svg) == 6 && -s result/factor_2.npy ]]

tr ' ' ',' <blocks.tns | gzip >BLOCKS.CSV.GZ
run BLOCKS.CSV.GZ -k 2 -o again
cmp result/weights.npy again/weights.npy
run result/factor_0.npy -k 1 --nonnegative -o again
grep -q 'A tensor of 3 x 2' out

echo '1 1 x 2' >>blocks.tns
refuses 'blocks.tns: line 10: column 3 is "x"' blocks.tns -k 2
refuses 'weights.npy: T has order 1' result/weights.npy -k 1
refuses 'a mask must hold only 0' result/factor_0.npy -k 1 --mask result/factor_1.npy
