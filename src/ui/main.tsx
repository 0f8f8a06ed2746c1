import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import './fonts.css';
import { followLauncher } from './session/following';
import { followNavigation } from './session/navigation';
import './theme.css';
import { keepOffline } from './offline';
import { queries } from './session/queries';
import { showFailure } from './session/session';
import { watchFiles } from './session/watching';
import { App } from './shell/App';
import { openLinkedSample } from './welcome/sample-files';

const root = document.getElementById('root');
if (root) {
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queries}>
        <App />
      </QueryClientProvider>
    </StrictMode>,
  );
}

openLinkedSample().catch(showFailure);
keepOffline();
watchFiles();
followLauncher();
followNavigation();
