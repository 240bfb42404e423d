# Written by `add-git install`, and removed by `add-git uninstall`. Each hook sets $hook and sources this.

# Both the earlier hook and add-git need the refs that git sends on standard input.
case $hook in
    pre-push | pre-receive | post-rewrite) refs=$(cat) ;;
    *) refs= ;;
esac
feed() {
    if [ -n "$refs" ]; then printf '%s\n' "$refs" | "$@"; else "$@"; fi
}

# The hook that was here before runs first, so that add-git judges what it staged.
status=0
earlier=$here.before-add-git/$hook
if [ -x "$earlier" ]; then
    feed "$earlier" "$@"
    status=$?
    case $status:$hook in 0:* | *:post-*) ;; *) exit $status ;; esac
fi
[ "${ADD_GIT-}" = 0 ] && [ "$hook" != pre-receive ] && exit $status

program=$(git config --get add-git.executable)
[ -x "$program" ] || program=add-git
feed "$program" hook "$hook" "$@"
verdict=$?
if [ $verdict = 126 ] || [ $verdict = 127 ]; then
    echo "add-git: the $hook hook cannot start add-git, so nothing was checked" >&2
    echo "  fix: install add-git again and run add-git install, or skip it once with ADD_GIT=0" >&2
fi
[ $verdict = 0 ] && exit $status
exit $verdict
