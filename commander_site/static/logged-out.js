// Deletes the drafts in this browser after Log out, so that its next user cannot read them.
// A login that merely ran out sets no cookie, and keeps them.
if (document.cookie.split("; ").includes("commander_logged_out=1")) {
  document.cookie = "commander_logged_out=; max-age=0; path=/";
  for (const key of Object.keys(localStorage)) {
    if (/^commander\.(draft|admin-draft|comments)\./.test(key)) localStorage.removeItem(key);
  }
}
