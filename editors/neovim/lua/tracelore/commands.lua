-- `:Tracelore ask` and the rest: the server's commands, at the line of the cursor.

local M = {}

local function on_server(name, ...)
  local rest = { ... }
  return function(client, buffer)
    local arguments = { vim.uri_from_bufnr(buffer), vim.fn.line(".") - 1, unpack(rest) }
    client:exec_cmd({ command = "tracelore." .. name, arguments = arguments }, { bufnr = buffer })
  end
end

local function accept()
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, "Accept")
    end,
  })
end

local function stop(client, buffer)
  client:exec_cmd({ command = "tracelore.stop", arguments = { vim.uri_from_bufnr(buffer) } })
end

local function explain(client, buffer)
  local cursor = vim.lsp.util.make_position_params(0, client.offset_encoding)
  client:request("tracelore/panel", cursor, function(_, panel)
    if not panel then
      return vim.notify("Put the cursor on a formula, a trace, a task or a plan.")
    end
    local parts = vim.tbl_map(function(section)
      return vim.trim(section.title .. "\n  " .. section.text:gsub("\n", "\n  "))
    end, panel.sections)
    local lines = vim.split(table.concat(parts, "\n\n"), "\n")
    vim.lsp.util.open_floating_preview(lines, "", { border = "rounded", focus_id = "tracelore" })
  end, buffer)
end

local ACTIONS = {
  accept = accept,
  alternatives = on_server("alternatives"),
  ask = on_server("askMe"),
  bad = on_server("label", "-"),
  explain = explain,
  good = on_server("label", "+"),
  longer = on_server("searchLonger"),
  stop = stop,
}
local NAMES = vim.fn.sort(vim.tbl_keys(ACTIONS))

function M.create(client, buffer)
  vim.api.nvim_buf_create_user_command(buffer, "Tracelore", function(call)
    local action = ACTIONS[vim.trim(call.args)]
    if action then
      action(client, buffer)
    else
      vim.notify(":Tracelore takes one of " .. table.concat(NAMES, ", "), vim.log.levels.ERROR)
    end
  end, {
    desc = "Act on the answer at the cursor",
    nargs = "?",
    complete = function(typed)
      return vim.tbl_filter(function(name)
        return vim.startswith(name, typed)
      end, NAMES)
    end,
  })
end

function M.delete(buffer)
  pcall(vim.api.nvim_buf_del_user_command, buffer, "Tracelore")
end

return M
