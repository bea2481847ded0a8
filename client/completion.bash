# Completion of gpuctl for bash. It takes the commands, kinds and options from gpuctl's own help.

# The first words of one section of the help.
_gpuctl_section() {
    gpuctl help ${2:+"$2"} 2>/dev/null | sed -n "/^$1:/,/^\$/s/^  \([^ ]*\).*/\1/p"
}

# The first column of a table. Naming the socket keeps a key press from starting a daemon.
_gpuctl_ids() {
    local socket=${GPUD_SOCKET:-} private=${XDG_STATE_HOME:-$HOME/.local/state}/gpud/gpud.sock i
    [[ -z $socket && -d /run/gpud ]] && socket=/run/gpud/gpud.sock
    for ((i = 1; i < cword; i++)); do
        [[ ${words[i]} == --socket ]] && socket=${words[i + 1]}
        [[ ${words[i]} == --socket=* ]] && socket=${words[i]#*=}
        [[ ${words[i]} == --private ]] && socket=
    done
    timeout 1 gpuctl --socket "${socket:-$private}" "$@" 2>/dev/null | sed '1d; s/ .*//'
}

# Prints the choices for the word at the cursor, or fails if that is a file.
_gpuctl_choices() {
    local operands=() i
    for ((i = 1; i < cword; i++)); do
        case ${words[i]} in
        -o) ((i++)) ;;
        -*) gpuctl help "${operands[0]:-run}" 2>&1 | grep -q -- "^  ${words[i]} [A-Z]" && ((i++)) ;;
        *) operands+=("${words[i]}") ;;
        esac
    done
    case $prev in
    -o | --output | --from | --socket | --dir | --state-dir) return 1 ;;
    --device | --devices) _gpuctl_ids devices ;;
    --after) _gpuctl_ids list ;;
    --user) compgen -u ;;
    --norm) echo backward ortho forward ;;
    --mode) if [[ ${operands[1]:-} == render ]]; then echo composite mip surface; else echo full same valid; fi ;;
    --edge) echo zero wrap clamp ;;
    --dtype) echo bool {,u}int{8,16,32,64} float{16,32,64} complex{64,128} ;;
    --inside) echo auto above below ;;
    --colormap) echo gray amber viridis inferno coolwarm ;;
    --background) echo black white none ;;
    --method) echo auto direct fft ;;
    --decimal) echo point comma ;;
    *) ((i > cword)) || _gpuctl_operands "${operands[@]}" ;;
    esac
}

_gpuctl_operands() {
    case $#,${1:-},$cur in
    0,,-*) _gpuctl_section 'Options of every command' ;;
    *,*,-*) _gpuctl_section Options "$1" ;;
    0,* | 1,help,*) _gpuctl_section Commands ;;
    1,run,* | 1,submit,* | 1,bench,*) _gpuctl_section Jobs ;;
    *,run,* | *,submit,* | *,bench,* | *,slurm,*) return 1 ;;
    1,devices,*) echo disable enable ;;
    2,devices,*) _gpuctl_ids devices ;;
    *,wait,* | *,cancel,* | *,pause,* | *,resume,*) _gpuctl_ids list ;;
    *,status,* | *,log,* | *,result,* | *,retry,* | *,rm,*) _gpuctl_ids list --all ;;
    esac
}

_gpuctl() {
    local cur prev words cword choices
    _init_completion -s || return
    if choices=$(_gpuctl_choices); then
        mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
    else
        _filedir
    fi
}

complete -F _gpuctl gpuctl
