source "$(dirname "$0")/common.sh"

# The rating is the product of the two numbers in the names. One entry is given twice, 1 too high and 1 too low.
awk 'BEGIN { print "Ratings, 2026"; print "Rating;User;Item;Time"
             for (u = 1; u <= 30; ++u) for (i = 1; i <= 20; ++i) if ((u + 2 * i) % 3) print u * i ";=u" u ";\"film; " i "\";9"
             print "3;=u1;\"film; 2\";9"; print "1;=u1;\"film; 2\";9" }' >ratings.csv
printf 'user,item,rating\n=u4,film; 1,4\n=u7,film; 7,49\nnobody,film; 1,0\n' | sed 's/film; [0-9]/"&"/' >queries.csv
run ratings.csv -k 1 --predict queries.csv --top 1 -o result
grep -q converged out
grep -q '^2 ratings repeat' out
grep -q '^1 queries have a user' out
grep -qE "^\"'=u7\",\"film; 7\",(49|48\.9999|49\.0000)" result/predictions.csv
grep -q "^\"'=u1\",\"film; 19\",19$" result/recommendations.csv

# Stars from 1 to 5, of which a generous user would give a good item more.
awk 'BEGIN { print "user,item,stars"
             for (u = 1; u <= 60; ++u) for (i = 1; i <= 40; ++i) if ((7 * u + 3 * i * i) % 5) {
               s = int((u + 1.5 * i) / 15 - 0.5); print "u" u ",i" i "," (s < 1 ? 1 : s > 5 ? 5 : s) } }' >stars.csv
run stars.csv -k 1 --top 40 -o stars
awk -F , 'NR > 1 && ($3 < 1 || $3 > 5) { outside = 1 } $3 == 5 { top = 1 } END { exit outside || !top }' stars/recommendations.csv

printf 'a,x,1\nb,y,NA\nc,z,2\n' >gap.csv
refuses 'line 2: column 3 is "NA"' gap.csv
printf 'user,item,rating\na,x,#DIV/0!\nb,y,1\n' >first.csv
refuses 'line 2: column 3 is' first.csv
printf 'a,x\nb,y\n' >bare.csv
refuses 'a user, an item and a rating' bare.csv
refuses 'rank is 99' ratings.csv -k 99
printf 'a,x,"1,200"\na,y,900\nb,x,800\n' >thousands.csv
refuses 'decimals or thousands' thousands.csv
printf 'review_id,customer_id,book_id,rating\n1,a,x,5\n2,b,y,4\n' >doubtful.csv
refuses 'which columns to use' doubtful.csv
