-- Connects Neovim's buffers to mdl-frag-lsp. One server serves them all, so that each sees the others' unsaved text.
local M = {}

local client_id

-- The user's choice, or else the server of the installation that this file is a part of, or else the one on PATH.
local function server_command()
  local prefix = vim.fn.fnamemodify(vim.fn.resolve(debug.getinfo(1, 'S').source:sub(2)), ':p:h:h:h:h:h:h')
  local installed = prefix .. '/bin/mdl-frag-lsp'
  return vim.g.mdl_frag_server or (vim.fn.executable(installed) == 1 and installed or 'mdl-frag-lsp')
end

local function start(command)
  local start_client = vim.lsp.start or vim.lsp.start_client -- Neovim 0.7 has only the latter.
  return start_client({
    name = 'mdl-frag',
    cmd = { command },
    root_dir = vim.fn.getcwd(),
    init_options = { includeFolders = vim.g.mdl_frag_include_folders or {}, macros = vim.g.mdl_frag_macros or {} },
    flags = { debounce_text_changes = 30 },
    on_exit = function() client_id = nil end,
  })
end

-- For the current buffer. Without a server there is only highlighting.
function M.attach()
  local command = server_command()
  if vim.fn.executable(command) ~= 1 or vim.bo.buftype ~= '' or vim.api.nvim_buf_get_name(0) == '' then return end
  client_id = client_id or start(command)
  if not client_id then return end
  vim.lsp.buf_attach_client(0, client_id)

  vim.bo.omnifunc = 'v:lua.vim.lsp.omnifunc'
  vim.b.undo_ftplugin = vim.b.undo_ftplugin .. ' omnifunc<'
  for key, action in pairs({ K = vim.lsp.buf.hover, gd = vim.lsp.buf.definition }) do
    if vim.fn.maparg(key, 'n') == '' then
      vim.keymap.set('n', key, action, { buffer = true })
      vim.b.undo_ftplugin = vim.b.undo_ftplugin .. " | silent! execute 'nunmap <buffer> " .. key .. "'"
    end
  end
end

return M
