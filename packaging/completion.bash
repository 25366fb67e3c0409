# Completion of cowarp for bash. It asks the program itself for its commands, options and names.

_cowarp_choices() { # COWARP COMMAND PREVIOUS CURRENT
    if ((COMP_CWORD == 1)); then
        "$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
    elif [[ $3 == --config ]]; then
        "$1" config list | sed -n 's/^\([a-z0-9-]*\) .*/\1/p'
    elif [[ $3 == --set || $3 == --vary ]]; then
        "$1" config keys | sed -n 's/^| `\([a-z0-9_.]*\)`.*/\1=/p'
    elif [[ $4 == -* ]]; then
        "$1" "$2" --help | sed -n 's/^  \(--[a-z-]*\) .*/\1/p'
    elif [[ $2 == config && $3 == config ]]; then
        "$1" config --help | sed -n '/^Actions:/,/^$/s/^  \([a-z]*\) .*/\1/p'
    fi 2>/dev/null
}

_cowarp() {
    COMPREPLY=()
    # What follows "--" is the program's.
    [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]] && return
    local choices
    choices=$(_cowarp_choices "$1" "${COMP_WORDS[1]}" "$3" "$2")
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$2")
    if [[ ${COMPREPLY[0]} == *= ]]; then
        compopt -o nospace 2>/dev/null
    fi
}

complete -o default -F _cowarp cowarp
