-- Whether the server can be started. `:checkhealth tracelore` runs `check`.

local M = {}

local MISSING = "The tracelore program was not found."
local REMEDY = "Run `pipx install .` in a checkout of Tracelore, or give its place with "
  .. 'vim.lsp.config("tracelore", { cmd = { "/path/to/tracelore", "lsp" } }).'

local function is_found()
  local command = vim.lsp.config.tracelore.cmd
  return type(command) == "function" or vim.fn.executable(command[1]) == 1
end

function M.warn_if_missing()
  if not is_found() then
    vim.notify_once(MISSING .. " " .. REMEDY, vim.log.levels.WARN)
  end
end

function M.check()
  vim.health.start("Tracelore")
  if is_found() then
    vim.health.ok("The tracelore program was found.")
  else
    vim.health.error(MISSING, REMEDY)
  end
end

return M
