# shellcheck shell=bash
# Bash completion for perfsift. The program itself says what may follow: see cmd/cli/complete.h.

# Sets `words` to the unquoted words of a command line, and `quote` to the one that is left open.
# COMP_WORDS will not do, since it keeps the quotes, and is also split at = : and @.
_perfsift_split() {
	local line=$1 word='' begun='' char i
	words=() quote=''
	for ((i = 0; i < ${#line}; i++)); do
		char=${line:i:1}
		if [[ $char == \\ && (! $quote || ($quote == \" && ${line:i+1:1} == [\"\\\$\`])) ]]; then
			i=$((i + 1))
			word+=${line:i:1}
		elif [[ $char == "$quote" ]]; then
			quote=
		elif [[ ! $quote && $char == [\"\'] ]]; then
			quote=$char
		elif [[ ! $quote && $char == [[:space:]] ]]; then
			[[ $begun ]] && words+=("$word")
			word='' begun=''
			continue
		else
			word+=$char
		fi
		begun=yes
	done
	words+=("$word")
}

# Usage: _perfsift_paths KIND START. Prints the paths that begin so, each ended by a NUL.
_perfsift_paths() (
	set +f
	shopt -s nullglob
	shopt -u failglob
	for path in "$2"*; do
		if [[ -d $path ]]; then
			printf '%s/\0' "$path"
		elif [[ $1 == files ]]; then
			printf '%s\0' "$path"
		fi
	done
)

# Offers text, quoted to suit `quote`. Bash's own quoting leaves $ and ` bare in what is no file.
_perfsift_offer() {
	local text=$1 char
	case $quote in
	\') text=${text//\'/\'\\\'\'} ;;
	\")
		for char in \\ \" \$ \`; do
			text=${text//"$char"/"\\$char"}
		done
		text=${text//!/\"\\!\"}
		;;
	*) [[ $text ]] && printf -v text %q "$text" ;;
	esac
	COMPREPLY+=("$text")
}

_perfsift() {
	local line=${COMP_LINE:0:COMP_POINT} words quote answer match
	COMPREPLY=()
	if [[ $3 == *[\<\>] ]]; then
		compopt -o default
		return
	fi

	# Readline replaces only $2, which is what follows the last = or : or open quote.
	_perfsift_split "${line%"$2"}"
	local kept=${words[-1]}
	_perfsift_split "$line"
	mapfile -t answer < <("${words[0]/#\~\//$HOME/}" __complete "${words[@]:1}" 2>/dev/null)

	local kind=${answer[0]-} prefix=${answer[1]-}
	local start=${words[-1]:${#prefix}}
	case $kind in
	words | list)
		for match in "${answer[@]:2}"; do
			match=$prefix${match%%$'\t'*}
			[[ $match == "${words[-1]}"* ]] && COMPREPLY+=("${match:${#kept}}")
		done
		[[ $kind == list || ${COMPREPLY[0]-} == *: ]] && compopt -o nospace
		;;
	files | folders)
		# Readline does best by itself, with ~ and variables, if it sees the path and no more.
		if [[ $kept == "$prefix" && $kind == files ]]; then
			compopt -o default
		elif [[ $kept == "$prefix" ]]; then
			compopt -o dirnames
		else
			while IFS= read -r -d '' match; do
				match=$prefix$match
				_perfsift_offer "${match:${#kept}}"
			done < <(_perfsift_paths "$kind" "$start")
			[[ ${COMPREPLY[0]-} == */ ]] && compopt -o nospace
		fi
		;;
	esac
	return 0
}

complete -F _perfsift perfsift
