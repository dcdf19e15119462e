list=(a "b c" [5]=d) # it's a list
size=$(case $1 in a) echo 1 ;; *) echo $((2 << 1)) ;; esac)
[[ $1 =~ ^(a|b\ c)#$ && -n ${list[0]#*)} ]] && echo fi done
cat <<-'END' | while read -r line; do echo "${line:-it's}"; done 2>&1
	if ( "
	END
function clean { rm -f !(*.keep); }
for ((i = 0; i < 2; i++)); do diff <(ls) $'a\'b'; done
exit 0
) an archive
