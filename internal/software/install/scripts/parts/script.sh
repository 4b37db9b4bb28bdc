# shellcheck shell=bash
# A script of the user's, run as the login user from a folder that only that user can read.

install_part() {
  local login folder=$STATE/scripts/$SCRIPT
  login=$(<"$RUN/login")
  rm -rf "$folder"
  install -d -m 700 "$folder"
  cp "$BUNDLE"/user/* "$STEP/variables" "$folder"
  if [[ -n $URL ]]; then fetch "$URL" "$folder/script"; else cp "$STEP/script" "$folder"; fi
  if [[ -n $URL && -n $CHECKSUM ]]; then verify "$folder/script" "$CHECKSUM"; fi
  chmod +x "$folder/script"
  chown -R "$login:" "$folder"
  runuser --user "$login" -- bash --login "$folder/launch.sh" "$folder" "$STYLE"
}

# Its exit code is all there is to check.
check_part() { :; }
