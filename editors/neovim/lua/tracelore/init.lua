local commands = require("tracelore.commands")
local insets = require("tracelore.insets")

local M = {}

function M.attach(client, buffer)
  -- Lenses stay off: after the first edit Neovim ignores their refresh, and shows old ones.
  vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  vim.diagnostic.config({ virtual_lines = true }, vim.lsp.diagnostic.get_namespace(client.id))
  commands.create(client, buffer)
end

function M.detach(_, buffer)
  insets.show(buffer, {})
  vim.b[buffer].tracelore_status = nil
  commands.delete(buffer)
end

--- For a status line: whether the current buffer's answers are final.
function M.status()
  local status = vim.b.tracelore_status
  return status and status.text or ""
end

return M
