# shellcheck shell=bash
# Bash completion for mdmini. Flags and their choices come from `mdmini -h`, so they are always the program's own.

_mdmini() {
    local current=$2 previous=${3/#--/-} help extensions
    help=$("$1" -h 2>/dev/null | grep '^  -')
    case $previous in
    -s | -deffnm) extensions=tpr ;;
    -cpi | -cpo) extensions=cpt ;;
    -rerun) extensions='xtc|trr|gro|pdb|g96|cpt' ;;
    -c) extensions='gro|pdb|g96' ;;
    -o) extensions=trr ;;
    -x) extensions=xtc ;;
    -e) extensions=edr ;;
    -g) extensions=log ;;
    esac

    if [[ $current == -* || $previous != -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(sed -E 's/^  (\S+).*/\1/; s/^-\[no\](.*)/-\1 -no\1/' <<<"$help")" -- "$current")
    elif [[ -n $extensions ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(
            compgen -d -- "$current"
            compgen -f -- "$current" | grep -E "\.($extensions)$"
        )
        [[ $previous != -deffnm ]] || COMPREPLY=("${COMPREPLY[@]%.tpr}")
    else
        mapfile -t COMPREPLY < <(compgen -W "$(awk -v flag="$previous" '$1 == flag && gsub(/\|/, " ", $2) { print $2 }' <<<"$help")" -- "$current")
    fi
}

complete -F _mdmini mdmini
